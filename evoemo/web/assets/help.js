// The card with the helper's proposal or comment.
import { add, emptied } from "./dom.js";

const TITLES = { advisor: "The Advisor proposes to", delegate: "The Delegate will", coach: "The Coach, on your draft to" };

// `waiting` is why the Delegate doesn't act. `use` loads the proposal into the form, if it isn't there.
export function showHelpCard(given, { vetoed, waiting, use }) {
  const box = emptied("help");
  box.hidden = !given;
  if (!given) return;
  const waits = given.undone ? "You took back the move to" : "The Delegate would";
  const title = vetoed ? "You vetoed the move to" : waiting ? waits : TITLES[given.mode];
  add(box, "strong", `${title} ${given.terms}`);
  if (given.act.message && given.mode !== "coach") add(box, "blockquote", given.act.message);
  add(box, "p", given.words);
  given.flags.forEach((flag) => add(box, "p", `Flagged. ${flag}`, "flag"));
  if (waiting) add(box, "p", waiting, "flag");
  if (use) add(add(box, "p"), "button", "Use this proposal").onclick = use;
}
