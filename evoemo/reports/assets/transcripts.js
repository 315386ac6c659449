// Listings and messages are untrusted, so they only ever enter the page as textContent.
const PAGE = 20;
const byId = (id) => document.getElementById(id);
const transcripts = JSON.parse(byId("data").textContent);
let matching = [];

function add(parent, tag, text = "", className = "") {
  const element = parent.appendChild(document.createElement(tag));
  element.textContent = text;
  element.className = className;
  return element;
}

function showTranscript(transcript) {
  const details = add(byId("transcripts"), "details");
  add(add(details, "summary", transcript.title), "small", `${transcript.arm} · ${transcript.facts}`);
  transcript.moves.forEach(([message, action, emotion, reasoning, flags], index) => {
    const side = index % 2 ? "buyer" : "seller";
    const move = add(details, "div", "", `move ${side}`);
    add(move, "small", `${action} `);
    if (emotion) add(move, "span", emotion, `emotion ${emotion}`);
    if (reasoning) add(move, "small", `Private: ${reasoning}`, "private");
    add(move, "p", message);
    flags.forEach((flag) => add(move, "small", flag, "flag"));
  });
  transcript.notes.forEach((note) => add(details, "p", note, "note"));
  add(details, "small", transcript.id);
}

function showMore() {
  const shown = byId("transcripts").children.length;
  matching.slice(shown, shown + PAGE).forEach(showTranscript);
  byId("more").hidden = shown + PAGE >= matching.length;
}

function filter() {
  matching = transcripts.filter((transcript) => ["arm", "outcome"].every((key) => ["", transcript[key]].includes(byId(key).value)));
  byId("count").textContent = `${matching.length} of ${transcripts.length}`;
  byId("transcripts").replaceChildren();
  showMore();
  if (matching.length) byId("transcripts").firstChild.open = true;
}

for (const key of ["arm", "outcome"]) {
  new Set(transcripts.map((transcript) => transcript[key])).forEach((value) => byId(key).add(new Option(value, value)));
  byId(key).addEventListener("change", filter);
}
byId("more").addEventListener("click", showMore);
filter();
