// Filters the transcripts that wait in a template, and shows them a page at a time.
const PAGE = 10;
const byId = (id) => document.getElementById(id);
const selects = [...document.querySelectorAll(".filters select")];
const transcripts = [...(byId("all")?.content.children ?? [])].map((node) => ({ node, tags: JSON.parse(node.dataset.tags) }));
const current = () => Object.fromEntries(selects.map(({ id, value }) => [id, value]));
let matching = [];

function showMore() {
  const shown = byId("transcripts").children.length;
  byId("transcripts").append(...matching.slice(shown, shown + PAGE).map(({ node }) => node.cloneNode(true)));
  byId("more").hidden = shown + PAGE >= matching.length;
}

// The filters are kept with the history's entry, and both they and the list are set from it. So they agree after Back.
function filter(chosen) {
  for (const select of selects) {
    select.value = chosen[select.id] ?? "";
    if (select.selectedIndex < 0) select.value = "";
  }
  matching = transcripts.filter(({ tags }) => selects.every(({ id, value }) => !value || tags[id].includes(value)));
  byId("count").textContent = `${matching.length} of ${transcripts.length}`;
  byId("transcripts").replaceChildren();
  showMore();
  if (matching.length) byId("transcripts").firstChild.open = true;
  history.replaceState(chosen, "");
}

function followAddress() {
  const target = new URLSearchParams(`to=${location.hash}`).get("to"); // it decodes, and never throws
  const linked = transcripts.find(({ node }) => `#${node.id}` === target);
  filter(history.state ?? (linked ? { arm: linked.tags.arm[0], flag: linked.tags.flag[0] } : current()));
  if (!matching.includes(linked)) return;
  byId("transcripts").firstChild.open = false;
  while (!byId(linked.node.id)) showMore();
  byId(linked.node.id).open = true;
  byId(linked.node.id).scrollIntoView();
}

for (const select of selects) {
  new Set(transcripts.flatMap(({ tags }) => tags[select.id])).forEach((value) => select.add(new Option(value, value)));
  select.addEventListener("change", () => {
    filter(current());
    history.replaceState(current(), "", "#browse"); // so that a quote's link works a second time
  });
}
if (selects.length) {
  byId("more").addEventListener("click", showMore);
  addEventListener("hashchange", followAddress);
  followAddress();
}
