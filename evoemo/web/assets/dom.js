// Listings and messages are untrusted, so they only ever enter the page as textContent.
export const byId = (id) => document.getElementById(id);

export function add(parent, tag, text = "", className = "") {
  const svg = parent.namespaceURI.endsWith("svg") || tag === "svg";
  const element = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag);
  element.textContent = text;
  if (className) element.setAttribute("class", className);
  return parent.appendChild(element);
}

export function emptied(id) {
  byId(id).replaceChildren();
  return byId(id);
}

export function table(parent, header, rows) {
  const grid = add(add(parent, "div", "", "scroll"), "table");
  const head = add(add(grid, "thead"), "tr");
  header.forEach((name) => add(head, "th", name));
  const body = add(grid, "tbody");
  for (const cells of rows) {
    const row = add(body, "tr");
    cells.forEach((cell) => add(row, "td", cell));
  }
  return grid;
}
