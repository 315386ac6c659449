// The messages so far, and the ending.
import { add, byId } from "./dom.js";
import { terms } from "./domain.js";
import { emotionTag } from "./panel.js";

const READERS = { code: "Read from their words by code.", helper: "Read from their words by the helper." };

// `correct` is given a line's place, and the price that the person gives it.
export function showChat(state, correct) {
  const list = byId("lines");
  const lastOwn = state.lines.findLastIndex((line) => line.own);
  state.lines.forEach((line, place) => {
    const delegated = place === lastOwn && state.delegated;
    const content = JSON.stringify([state.id, line, delegated]);
    const old = list.children[place];
    if (old?.dataset.content === content) return;
    const item = add(list, "li", "", line.own ? "own" : "");
    Object.assign(item, { tabIndex: -1 }).dataset.content = content;
    old?.replaceWith(item);
    add(item, "small", `${line.who} · ${line.terms}${line.by_code ? ", in EvoEmo's words" : ""} `);
    if (line.emotion) emotionTag(item, line.emotion);
    if (line.message) add(item, "p", line.message);
    if (delegated) add(item, "p", `The Delegate's reason: ${delegated.words}`, "note").id = "delegated";
    if (line.own && state.copied && line.message) showCopy(item, line.message);
    if (line.correctable) showCorrection(item, line, (price) => correct(place, price));
  });
  while (list.children.length > state.lines.length) list.lastChild.remove();
  byId("end").hidden = !state.ending;
  for (const name of ["ending", "outcome", "next"]) byId(name).textContent = state[name] || "";
  byId("offered").hidden = !state.offer;
  if (state.offer) {
    const { from, gives, give, gets, get, message } = state.offer;
    byId("offered").textContent = `Seat ${from} would give you ${gives} ${give} for ${gets} ${get}. ${message && `“${message}”`}`;
  }
}

function showCopy(item, words) {
  const copy = add(item, "button", "Copy", "copy");
  copy.onclick = () => navigator.clipboard.writeText(words).then(() => (copy.textContent = "Copied"));
}

function showCorrection(item, line, correct) {
  const details = add(item, "details", "", "note");
  add(details, "summary", `${READERS[line.read_by] || ""} Correct the ${terms.price}`);
  const form = add(details, "form", "", "row");
  const input = add(add(form, "label", `The right ${terms.price}`), "input");
  Object.assign(input, { value: line.price, inputMode: "decimal" });
  add(form, "button", "Correct");
  form.onsubmit = (event) => {
    event.preventDefault();
    correct(input.value);
  };
}

// What the person must read before they move.
export function latest() {
  return [byId("end"), byId("offered")].find((one) => !one.hidden) || byId("lines").lastChild;
}
