// One negotiation or chip game. The server holds its state, and this browser only the draft.
import { latest, showChat } from "./chat.js";
import { abort, abortAll, post } from "./commands.js";
import * as delegate from "./delegate.js";
import { byId } from "./dom.js";
import { useDomain } from "./domain.js";
import * as draft from "./draft.js";
import { showHelpCard } from "./help.js";
import { hues, showPanel } from "./panel.js";
import { hideProblem, request, showProblem } from "./server.js";

let state = null;
let stage = ""; // the server's, unless the person has said that the other side writes next
let notice = "";
const tried = new Set(); // what the page has asked for by itself in this state, so that a failure isn't repeated

export const announce = (message) => (notice = message);

export function leave() {
  if (state) delegate.pauseDelegate();
  state = null;
  abortAll();
  draft.closeDraft();
}

export function enter(next) {
  byId("change").open = false;
  useDomain(next);
  Object.assign(hues, next.colours);
  show(next);
  if (notice) showProblem(notice);
  notice = "";
}

const proposal = () => (state.help?.mode === state.mode && state.mode !== "coach" ? state.help : null);
const isVetoed = () => proposal()?.vetoed || delegate.isVetoed(state);
const ownTurn = () => state.waiting === "person" && stage !== "paste";

// `done` runs if the command was carried out, before the new state is shown. Gives whether it was.
async function send(what, more = {}, { again = () => send(what, more), asked, done, quiet } = {}) {
  const { id } = state;
  if (!quiet) hideProblem();
  const next = await post(state, what, more, { again, asked });
  if (!next || state?.id !== id) return false;
  if (!next.outdated) done?.();
  else if (!quiet) showProblem(next.outdated + (more.draft ? " Your draft is kept." : ""));
  if (next.outdated && more.draft) draft.keepDraft();
  if (next.revision >= state.revision) show(next);
  return !next.outdated;
}

function show(next) {
  const moved = state?.revision !== next.revision;
  if (moved || state.mode !== next.mode) {
    tried.clear();
    abort("help");
    draft.hideQuestion();
  }
  if (moved) abort("paste");
  if (state?.step !== next.step || state.waiting !== next.waiting) stage = next.stage;
  const newProposal = !moved && !proposal();
  state = next;
  byId("session").dataset.step = state.step;
  showPanel(state);
  showChat(state, (line, price) => send("correct", { line, price }));
  showControls();
  if (moved || (newProposal && delegate.isCounting())) moveFocus();
}

function showControls() {
  byId("controls").hidden = state.waiting === "nobody";
  byId("modes").querySelector(`[value=${state.mode}]`).checked = true;
  byId("writers").hidden = !state.copied;
  if (state.copied) byId("writers").querySelector(`[value=${stage}]`).checked = true;
  draft.form.hidden = state.waiting === "model";
  byId("stalled").hidden = state.waiting !== "model";
  draft.showDraft(state, stage, proposal());
  byId("undo").hidden = !state.undo || (state.ending && !state.copied);
  byId("reopen").hidden = !state.ending || !state.revisable;
  byId("delete").hidden = Boolean(state.assigned);
  showHelp();
  act();
}

function whyWaiting() {
  if (state.consent) return `It waits for you to send this, or something else. ${state.consent}`;
  if (isVetoed() || proposal()?.undone) return "This move is yours.";
  if (draft.hasTyped()) return "It waits, since you have a draft of your own.";
  return delegate.isAllowed(state) ? "" : "It is paused. Check its veto window, and start it.";
}

function showHelp() {
  const isCurrent = state.mode !== "coach" || draft.isCommented();
  const given = state.help?.mode === state.mode && stage !== "paste" && isCurrent ? state.help : null;
  const delegated = state.mode === "delegate";
  const waiting = delegated && whyWaiting();
  if (delegated && given && ownTurn() && !waiting) delegate.startCountdown(state, sendDelegated);
  else delegate.stopCountdown();
  delegate.showWindow(state);
  showHelpCard(given, { vetoed: proposal() && isVetoed(), waiting, use: proposal() && draft.hasTyped() && useProposal });
}

function useProposal() {
  draft.loadDraft(null);
  draft.hideQuestion();
  showHelp();
}

function pause() {
  delegate.pauseDelegate();
  showHelp();
}

async function sendDelegated() {
  const { id, revision } = state;
  if (isVetoed()) return showControls(); // in another tab
  await send("delegate", {}, { again: null });
  if (state?.id === id && state.revision === revision) pause();
}

// What the page asks for by itself, once in each state.
function act() {
  const wantsProposal = ownTurn() && ["advisor", "delegate"].includes(state.mode) && !proposal();
  const unheardVeto = state.mode === "delegate" && proposal() && !proposal().vetoed && delegate.isVetoed(state);
  const what = state.waiting === "model" ? "continue" : wantsProposal ? "help" : unheardVeto ? "veto" : null;
  if (!what || tried.has(what)) return;
  tried.add(what);
  send(what, {}, { quiet: true });
}

// A proposal or an answer never gets the focus, so that a repeated key can't send what hasn't been read.
function moveFocus() {
  const counting = delegate.isCounting();
  if (document.activeElement.closest("aside form, .modes") && !state.ending && !counting) return;
  const unaided = ["coach", "none"].includes(state.mode) && stage !== "answer";
  const writes = !draft.form.hidden && !state.ending && (stage === "paste" || unaided);
  (counting ? byId("veto") : writes ? draft.form.elements.message : latest())?.focus({ preventScroll: true });
  if (state.step || counting) (state.offer ? latest() : byId("lines").lastChild)?.scrollIntoView({ block: "start" });
}

// Sends the form as it is now, or with a choice that answers a question about it.
function submit(what, action, chosen, more) {
  const asked = (question) => draft.showQuestion(question, (choice) => submit(what, action, choice));
  if (chosen && what === "send") draft.loadDraft(chosen);
  draft.hideQuestion();
  if (delegate.isCounting()) pause(); // the person has taken over, even if their draft is refused
  const again = () => submit(what, action, null, more);
  byId("unaided").onclick = () => submit(what, action, null, { unaided: true });
  const done = what === "help" ? draft.onceCommented() : draft.onceSent();
  send(what, { draft: chosen || draft.currentDraft(action), ...more }, { again, asked, done });
}

function veto() {
  delegate.noteVeto(state);
  showControls();
  latest()?.focus({ preventScroll: true });
}

function revise(what) {
  pause();
  return send(what);
}

draft.form.addEventListener("input", () => {
  draft.keepDraft();
  draft.hideQuestion();
  showHelp();
});
draft.form.addEventListener("keydown", (event) => {
  // Enter would otherwise press the first button, even a hidden one.
  if (event.key !== "Enter" || !(event.target.tagName === "INPUT" || event.ctrlKey || event.metaKey || event.repeat)) return;
  event.preventDefault();
  if (!event.repeat && draft.mainButton()) draft.form.requestSubmit(draft.mainButton());
});
draft.form.addEventListener("submit", (event) => {
  event.preventDefault();
  submit(stage === "paste" ? "paste" : "send", event.submitter.value);
});
byId("again").addEventListener("click", () => {
  latest().focus({ preventScroll: true });
  send("continue");
});
byId("coach").addEventListener("click", () => submit("help"));
byId("writers").addEventListener("change", (event) => {
  stage = event.target.value;
  hideProblem(); // its Retry was for the other side's draft
  draft.hideQuestion();
  showControls();
});
byId("modes").addEventListener("change", (event) => {
  pause();
  send("choose", { mode: event.target.value }).then(() => byId("window").scrollIntoView({ block: "nearest" }));
});
byId("seconds").addEventListener("focus", pause);
byId("window").addEventListener("submit", async (event) => {
  event.preventDefault();
  const done = () => delegate.allowDelegate(state.id);
  const again = () => byId("window").requestSubmit();
  if (await send("choose", { veto: byId("seconds").value }, { done, again })) moveFocus();
});
byId("veto").addEventListener("click", veto);
document.addEventListener("keydown", (event) => event.key === "Escape" && delegate.isCounting() && veto());
byId("change").addEventListener("toggle", () => {
  for (const name of ["target", "budget"]) byId("limits").elements[name].value = state?.[name];
  if (byId("change").open) pause();
});
byId("limits").addEventListener("submit", (event) => {
  event.preventDefault();
  send("limits", Object.fromEntries(new FormData(event.target)), { done: () => (byId("change").open = false) });
});
byId("lines").addEventListener("click", (event) => event.target.closest("summary") && pause());
byId("undo").addEventListener("click", async () => {
  const { own, draft: undone } = state.undo;
  if (!(await revise("undo"))) return;
  if (state.copied) stage = own ? "buy" : "paste";
  showControls();
  if (!draft.hasTyped()) draft.loadDraft(undone);
  showHelp();
});
byId("reopen").addEventListener("click", () => revise("reopen"));
byId("delete").addEventListener("click", async () => {
  const { id, title } = state;
  pause();
  if (!confirm(`Delete “${title}”? It leaves the summary too, and can't be brought back.`)) return;
  if (!(await request(`api/sessions/${id}`, { method: "DELETE" }))) return;
  draft.forgetDrafts(id);
  location.replace("#");
});
