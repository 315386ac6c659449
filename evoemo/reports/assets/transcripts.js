// Listings and messages are untrusted, so they only ever enter the page as textContent.
const PAGE = 20;
const byId = (id) => document.getElementById(id);
const talks = JSON.parse(byId("data").textContent);
let matching = [];

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function showTalk(talk) {
  const details = add(byId("talks"), "details");
  add(add(details, "summary", talk.title), "small", `${talk.arm} · ${talk.facts}`);
  talk.moves.forEach(([message, action, emotion, reasoning, flags], index) => {
    const side = index % 2 ? "buyer" : "seller";
    const move = add(details, "div", "", `move ${side}`);
    add(move, "small", `${action} `);
    if (emotion) add(move, "span", emotion, `emotion ${emotion}`);
    if (reasoning) add(move, "small", `Private: ${reasoning}`, "private");
    add(move, "p", message);
    flags.forEach((flag) => add(move, "small", `Flagged, ${flag}`, "flag"));
  });
  talk.notes.forEach((note) => add(details, "p", note, "note"));
  add(details, "small", talk.id);
}

function showMore() {
  const shown = byId("talks").children.length;
  matching.slice(shown, shown + PAGE).forEach(showTalk);
  byId("more").hidden = shown + PAGE >= matching.length;
}

function filter() {
  matching = talks.filter((talk) => ["arm", "outcome"].every((key) => ["", talk[key]].includes(byId(key).value)));
  byId("count").textContent = `${matching.length} of ${talks.length}`;
  byId("talks").replaceChildren();
  showMore();
  if (matching.length) byId("talks").firstChild.open = true;
}

for (const key of ["arm", "outcome"]) {
  new Set(talks.map((talk) => talk[key])).forEach((value) => byId(key).add(new Option(value, value)));
  byId(key).addEventListener("change", filter);
}
byId("more").addEventListener("click", showMore);
filter();
