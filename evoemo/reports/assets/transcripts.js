// Titles and messages are untrusted, so they only ever enter the page as textContent.
const PAGE = 10;
const FILTERS = ["arm", "outcome", "flag"];
const byId = (id) => document.getElementById(id);
const transcripts = JSON.parse(byId("data").textContent);
const colours = JSON.parse(byId("colours").textContent);
const valuesOf = (transcript, key) => [transcript[key]].flat();
let matching = [];

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function showTranscript(transcript) {
  const details = add(byId("transcripts"), "details");
  details.id = `t-${transcript.id}`;
  add(add(details, "summary", transcript.title), "small", `${transcript.arm} · ${transcript.facts}`);
  let place = details;
  transcript.moves.forEach(({ side, message, label, emotion, expressed, reasoning, flags, round }, index) => {
    if (round) add((place = add(details, "div", "", "round")), "small", round);
    const move = add(place, "div", "", `move ${side}${index % 2 ? " right" : ""}`);
    add(move, "small", `${label} `);
    if (emotion) add(move, "span", emotion, "emotion").style.setProperty("--hue", colours[emotion]);
    if (expressed) add(move, "small", ` read as ${expressed}`, "expressed");
    if (reasoning) add(move, "small", `Private: ${reasoning}`, "private");
    add(move, "p", message);
    flags?.forEach((flag) => add(move, "small", flag, "flag"));
  });
  transcript.notes.forEach((note) => add(details, "p", note, "note"));
  add(details, "small", transcript.id);
}

function showMore() {
  const shown = byId("transcripts").children.length;
  matching.slice(shown, shown + PAGE).forEach(showTranscript);
  byId("more").hidden = shown + PAGE >= matching.length;
}

// The filters are kept with the history's entry, and both they and the list are set from it. So they agree after Back.
function filter(chosen) {
  FILTERS.forEach((key) => (byId(key).value = chosen[key] ?? ""));
  FILTERS.filter((key) => byId(key).selectedIndex < 0).forEach((key) => (byId(key).value = ""));
  const set = FILTERS.filter((key) => byId(key).value);
  matching = transcripts.filter((transcript) => set.every((key) => valuesOf(transcript, key).includes(byId(key).value)));
  byId("count").textContent = `${matching.length} of ${transcripts.length}`;
  byId("transcripts").replaceChildren();
  showMore();
  if (matching.length) byId("transcripts").firstChild.open = true;
  history.replaceState(chosen, "");
}

const current = () => Object.fromEntries(FILTERS.map((key) => [key, byId(key).value]));

function followAddress() {
  const target = new URLSearchParams(`to=${location.hash}`).get("to"); // it decodes, and never throws
  const linked = transcripts.find(({ id }) => `#t-${id}` === target);
  filter(history.state ?? (linked ? { arm: linked.arm, flag: linked.flag[0] } : current()));
  if (!matching.includes(linked)) return;
  byId("transcripts").firstChild.open = false;
  while (!byId(`t-${linked.id}`)) showMore();
  byId(`t-${linked.id}`).open = true;
  byId(`t-${linked.id}`).scrollIntoView();
}

for (const key of FILTERS) {
  new Set(transcripts.flatMap((transcript) => valuesOf(transcript, key))).forEach((value) => byId(key).add(new Option(value, value)));
  byId(key).addEventListener("change", () => {
    filter(current());
    history.replaceState(current(), "", "#browse"); // so that a quote's link works a second time
  });
}
byId("more").addEventListener("click", showMore);
addEventListener("hashchange", followAddress);
followAddress();
