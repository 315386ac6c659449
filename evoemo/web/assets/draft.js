// The draft. The form shows what the person has typed or, until they type, the proposal. It is what gets sent.
import { add, byId, emptied } from "./dom.js";
import { money, terms } from "./domain.js";

export const form = byId("draft");
const FIELDS = ["message", "price", "give", "gives", "get", "gets"];
let key = ""; // of the form's session and stage
let typed = null; // kept in the browser until it is sent
let proposed = null;
let deals = []; // the prices that a real seller's yes may mean

const keyOf = (id, stage) => `draft ${id} ${stage}`;
const values = () => Object.fromEntries(FIELDS.map((name) => [name, form.elements[name].value]));
const buttons = () => [...form.querySelectorAll("button[data-for]:enabled")];

export const hasTyped = () => typed !== null;
export const mainButton = () => form.querySelector(".primary:enabled");

// With no action given, it is the proposal's until the person types. An edited accept is thus no accept by default.
export const currentDraft = (action) => ({ ...values(), action: action ?? (typed ? null : proposed?.action) });

export function showDraft(state, stage, proposal) {
  if (key !== keyOf(state.id, stage)) {
    key = keyOf(state.id, stage);
    typed = JSON.parse(localStorage.getItem(key));
    const colours = Object.keys(state.values || {});
    ["give", "get"].forEach((name, index) => {
      form.elements[name].replaceChildren(...colours.map((colour, at) => new Option(colour, colour, at === index, at === index)));
    });
  }
  proposed = stage === "paste" ? null : proposal?.act;
  deals = state.deals || [];
  for (const element of form.querySelectorAll("[data-for]")) {
    element.hidden = !element.dataset.for.includes(stage);
    if (element.tagName === "BUTTON") element.disabled = element.hidden;
  }
  byId("words").hidden = stage === "answer";
  byId("words").firstElementChild.textContent = stage === "paste" ? `Paste what the ${terms.seller} wrote` : "Your message";
  byId("price-label").textContent = stage === "paste" ? `Their ${terms.price}, if it isn't plain from their words` : `Your ${terms.price}`;
  byId("accept").textContent = state.ask ? `Accept ${money(state.ask)}` : "";
  byId("coach").hidden = state.mode !== "coach" || stage === "paste";
  byId("copied").hidden = !state.copied || stage === "paste";
  fill();
}

function fill() {
  const source = typed || proposed || {};
  for (const name of FIELDS) {
    const field = form.elements[name];
    const value = String(source[name] || (field.tagName === "SELECT" ? field.value : ""));
    if (field.value !== value) field.value = value;
  }
  showButtons();
}

function showButtons() {
  const { action, price } = currentDraft();
  const first = byId("words").hidden ? null : buttons()[0]; // an answer has no default
  const main = buttons().find((button) => button.value === action) || first;
  form.querySelectorAll("button").forEach((button) => button.classList.toggle("primary", button === main));
  byId("offer").textContent = price.trim() ? "Send offer" : "Send message";
  const typedPrice = /^\d+$/.test(price) ? money(Number(price)) : price.trim();
  byId("accepted").textContent = `They accepted ${typedPrice || deals.map(money).join(" or ")}`;
}

function store(draft) {
  typed = byId("words").hidden ? null : draft; // an answer has nothing to type
  if (typed) localStorage.setItem(key, JSON.stringify(typed));
  else localStorage.removeItem(key);
}

export function keepDraft() {
  store(values());
  showButtons();
}

// With null, the form goes back to the proposal.
export function loadDraft(draft) {
  store(draft && Object.fromEntries(FIELDS.map((name) => [name, String(draft[name] || "")])));
  fill();
}

// Gives what to call once the draft has been sent. Anything typed since then stays.
export function onceSent() {
  const [sentKey, sent] = [key, typed];
  return () => {
    if (key === sentKey && typed === sent) store(null);
    else if (localStorage.getItem(sentKey) === JSON.stringify(sent)) localStorage.removeItem(sentKey);
  };
}

// The Coach's comment is shown only above the draft that it is about.
export const isCommented = () => localStorage.getItem(`${key} comment`) === JSON.stringify(values());

export function onceCommented() {
  const [name, asked] = [`${key} comment`, JSON.stringify(values())];
  return () => localStorage.setItem(name, asked);
}

export function closeDraft() {
  key = "";
}

export function forgetDrafts(id) {
  Object.keys(localStorage).forEach((name) => name.split(" ")[1] === id && localStorage.removeItem(name));
}

// `choose` is given the draft of the choice that the person picks.
export function showQuestion({ error, choices }, choose) {
  const box = emptied("question");
  add(box, "strong", error).id = "asked";
  const pasted = key.endsWith("paste");
  for (const { label, draft } of choices) {
    const row = add(box, "p", "", "choice");
    add(row, "button", label).onclick = () => choose(draft);
    if (!pasted && draft.message !== form.elements.message.value.trim()) add(row, "q", draft.message || "no words");
  }
  add(box, "p", pasted ? `Or type their ${terms.price} above, and add the reply again.` : "Or change your draft.", "note");
  box.hidden = false;
  box.focus();
}

export function hideQuestion() {
  byId("question").hidden = true;
}
