// One negotiation or chip game. The server holds its state, and this browser only the draft.
import { add, byId, emptied, money } from "./dom.js";
import { emotionTag, showPanel } from "./panel.js";
import { ask } from "./server.js";

const form = byId("draft");
const FIELDS = ["message", "price", "give", "gives", "get", "gets"];
const TITLES = { advisor: "The Advisor proposes to", delegate: "The Delegate will", coach: "The Coach, on your draft to" };
const BUSY = { help: "The helper is thinking…", continue: "The other side is thinking…" };
let state = null;
let timer = null;
let underWay = "";

export function leave() {
  clearInterval(timer);
  state = timer = null;
}

export function enter(next) {
  leave();
  emptied("lines");
  show(next);
}

const draftKey = () => `draft ${state.id} ${state.step}`;
const typed = () => Object.fromEntries(FIELDS.map((name) => [name, form.elements[name].value]));
const proposal = () => (state.help && state.help.mode === state.mode && state.mode !== "coach" ? state.help : null);
const delegating = () => state.waiting === "person" && state.mode === "delegate" && !proposal()?.vetoed;

async function send(what, more = {}) {
  const [{ id, step }, request] = [state, JSON.stringify([state.id, state.step, what, more])];
  if (underWay === request) return;
  underWay = request;
  const again = () => state?.id === id && send(what, more);
  const next = await ask(`api/sittings/${id}`, { step, do: what, ...more }, { busy: BUSY[what], again });
  if (underWay === request) underWay = "";
  if (next && state?.id === id && next.step >= state.step) show(next);
}

function show(next) {
  const before = state;
  if (before && before.step !== next.step) localStorage.removeItem(draftKey());
  state = next;
  const fresh = !before || before.step !== state.step || before.waiting !== state.waiting;
  byId("session").dataset.step = state.step;
  showPanel(state);
  showLines();
  showHelp();
  showControls();
  if (fresh || (proposal() && !before.help)) fillDraft();
  if (fresh || proposal()?.vetoed !== before.help?.vetoed) moveFocus();
  countDown();
  if (state.waiting === "model") send("continue");
  else if (state.waiting === "person" && ["advisor", "delegate"].includes(state.mode) && !proposal()) send("help");
}

function showLines() {
  const list = byId("lines");
  for (const line of state.lines.slice(list.children.length)) {
    const item = add(list, "li", "", line.own ? "own" : "");
    add(item, "small", `${line.who} · ${line.terms} `);
    if (line.emotion) emotionTag(item, line.emotion);
    if (line.message) add(item, "p", line.message);
    if (line.own && state.copied) {
      const copy = add(item, "button", "Copy", "copy");
      copy.onclick = () => navigator.clipboard.writeText(line.message || line.terms).then(() => (copy.textContent = "Copied"));
    }
  }
  byId("ending").textContent = state.ending;
  byId("ending").hidden = !state.ending;
}

function card(id, title, given) {
  const box = emptied(id);
  box.hidden = !given;
  if (!given) return;
  add(box, "strong", `${title} ${given.terms}`);
  if (given.act?.message && given.mode !== "coach") add(box, "blockquote", given.act.message);
  add(box, "p", given.words);
  given.flags.forEach((flag) => add(box, "p", `Flagged. ${flag}`, "flag"));
}

function showHelp() {
  const given = state.help?.mode === state.mode ? state.help : null;
  card("help", given?.vetoed ? "You vetoed the move to" : TITLES[state.mode], given);
  card("delegated", "The Delegate chose to", state.delegated);
}

function showControls() {
  const [now, acts] = [state.stage, ["person", "paste"].includes(state.waiting)];
  byId("controls").hidden = state.waiting === "nobody";
  byId("modes").querySelector(`[value=${state.mode}]`).checked = true;
  byId("window").hidden = state.mode !== "delegate";
  if (document.activeElement !== byId("seconds")) byId("seconds").value = state.veto;
  form.hidden = !acts || delegating();
  for (const element of form.querySelectorAll("[data-for]")) {
    element.hidden = !element.dataset.for.includes(now);
    if (element.tagName === "BUTTON") element.disabled = element.hidden;
  }
  byId("words").hidden = now === "answer";
  byId("words").firstElementChild.textContent = now === "paste" ? "Paste what the seller wrote" : "Your message";
  byId("price-label").textContent = now === "paste" ? "Their price, if it isn't plain from their words" : "Your price";
  byId("accept").textContent = state.ask ? `Accept ${money(state.ask)}` : "";
  byId("coach").hidden = state.mode !== "coach" || now === "paste";
  const advised = proposal()?.act.action;
  const buttons = [...form.querySelectorAll("[data-for]:enabled")];
  const main = buttons.find((button) => button.value === advised) || buttons[0];
  buttons.forEach((button) => button.classList.toggle("primary", button === main));
  byId("offered").hidden = !state.offer;
  if (state.offer) {
    const { from, gives, give, gets, get, message } = state.offer;
    byId("offered").textContent = `Seat ${from} would give you ${gives} ${give} for ${gets} ${get}. ${message && `“${message}”`}`;
  }
}

function fillDraft() {
  const colours = Object.keys(state.values || {});
  ["give", "get"].forEach((name) => form.elements[name].replaceChildren(...colours.map((colour) => new Option(colour))));
  const give = colours.find((colour) => state.holdings[state.seat][colour]);
  const blank = { message: "", price: "", give, gives: 1, get: colours.find((colour) => colour !== give), gets: 1 };
  const values = JSON.parse(localStorage.getItem(draftKey())) || { ...blank, ...proposal()?.act };
  FIELDS.forEach((name) => (form.elements[name].value = values[name] || blank[name] || ""));
  form.elements.price.dataset.stated = values.price;
}

function moveFocus() {
  if (byId("modes").parentElement.contains(document.activeElement) && state.waiting !== "nobody") return;
  if (state.waiting === "nobody") byId("ending").focus();
  else if (!form.hidden) (state.stage === "answer" ? form.querySelector(".primary:enabled") : form.elements.message).focus();
}

// The window starts again after a reload, so nothing is sent that the person had no chance to see.
function countDown() {
  const [box, running] = [byId("countdown"), delegating() && proposal()];
  box.hidden = !running;
  clearInterval(timer);
  if (!running) return;
  const end = Date.now() + 1000 * state.veto;
  const tick = () => {
    const left = Math.max(end - Date.now(), 0) / 1000;
    box.querySelector("progress").value = left / (state.veto || 1);
    box.querySelector("span").textContent = `Sending in ${Math.ceil(left)} s`;
    if (left) return;
    clearInterval(timer);
    send("delegate");
  };
  timer = setInterval(tick, 100);
  box.scrollIntoView({ block: "nearest" });
  tick();
  if (state.veto && !byId("modes").parentElement.contains(document.activeElement)) byId("veto").focus();
}

function veto() {
  clearInterval(timer);
  send("veto");
}

function drafted(action) {
  const { gives, gets, price, ...rest } = typed();
  // Advice's words would be wrong beside another action than it advised.
  const advice = proposal()?.act;
  if (advice && advice.action !== action && rest.message === advice.message) rest.message = "";
  return { ...rest, action, price: action === "offer" ? price : null, gives: Number(gives), gets: Number(gets) };
}

form.elements.price.addEventListener("input", ({ target }) => {
  // Advice that states its price follows the price as it is edited.
  const amount = (text) => Number(text.replace(/[$,]/g, ""));
  const [before, now, words] = [amount(target.dataset.stated), amount(target.value), form.elements.message];
  if (!now || !proposal()) return;
  words.value = words.value.replace(/\$\d(?:[\d,.]*\d)?/g, (named) => (amount(named) === before ? money(now) : named));
  target.dataset.stated = now;
});
form.addEventListener("input", () => localStorage.setItem(draftKey(), JSON.stringify(typed())));
form.addEventListener("keydown", (event) => {
  // Enter would otherwise press the first button, even a hidden one.
  if (event.key !== "Enter" || !(event.target.tagName === "INPUT" || event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  form.requestSubmit(form.querySelector(event.target.tagName === "INPUT" ? "[data-for]:enabled" : ".primary:enabled"));
});
form.addEventListener("click", (event) => event.detail > 1 && event.target.tagName === "BUTTON" && event.preventDefault());
form.addEventListener("submit", (event) => {
  event.preventDefault();
  send(state.waiting === "paste" ? "paste" : "send", { draft: drafted(event.submitter.value) });
});
byId("coach").addEventListener("click", () => {
  const action = { buy: form.elements.price.value.trim() ? "offer" : "accept", trade: "trade", answer: "yes" }[state.stage];
  send("help", { draft: drafted(action) });
});
byId("modes").addEventListener("change", (event) => {
  clearInterval(timer);
  send("choose", { mode: event.target.value });
});
byId("seconds").addEventListener("change", (event) => {
  clearInterval(timer);
  send("choose", { veto: Number(event.target.value) });
});
byId("veto").addEventListener("click", veto);
document.addEventListener("keydown", (event) => event.key === "Escape" && state && !byId("countdown").hidden && veto());
