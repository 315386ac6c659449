// Which of the three screens is shown, and the two simple ones.
import { add, byId, emptied, money, table } from "./dom.js";
import { hues } from "./panel.js";
import { ask } from "./server.js";
import { enter, leave } from "./session.js";

const opening = byId("opening");
let service = null;
let key = "";

function screen(name) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  byId(name).querySelector("h1").focus();
}

async function route() {
  leave();
  const name = location.hash.slice(1);
  const load = (path) => ask(path, null, { again: route });
  if (!name || !service) service = await load("api/desk");
  if (!service) return;
  Object.assign(hues, service.colours);
  if (!name) return showHome();
  const answer = await load(name === "summary" ? "api/summary" : `api/sittings/${encodeURIComponent(name)}`);
  if (!answer || name !== location.hash.slice(1)) return;
  screen(name === "summary" ? "summary" : "session");
  (name === "summary" ? showSummary : enter)(answer);
}

function showHome() {
  key = crypto.randomUUID().slice(-12);
  byId("listings").length = 1;
  service.listings.forEach((one, index) => byId("listings").add(new Option(`${one.title} (${money(one.price)})`, index)));
  byId("policies").replaceChildren(...service.policies.map((name) => new Option(name)));
  byId("participant").hidden = !service.study;
  byId("first-mode").hidden = opening.elements.participant.required = service.study;
  byId("earlier").hidden = !service.recent.length;
  const list = emptied("recent");
  for (const one of service.recent) {
    const item = add(list, "li");
    add(item, "a", one.title).href = `#${one.id}`;
    add(item, "small", `${one.kind} · ${new Date(one.started).toLocaleString()} · ${one.ending || "Still open."}`);
  }
  showKind();
  screen("home");
}

function showKind() {
  const kind = opening.elements.kind.value;
  const { fields } = opening.querySelector("[name=kind]:checked").dataset;
  for (const id of ["listing", "table"]) byId(id).hidden = byId(id).disabled = id !== fields;
  byId("about-kind").textContent = {
    practice: `You buy from a model seller: ${service.opponent}.`,
    real: "You paste in what a real seller wrote, and copy out your reply. Nothing is sent to them for you.",
    chips: `You trade chips for nine turns with two other players: ${service.opponent}.`,
  }[kind];
}

function showSummary({ tables, note }) {
  const parent = emptied("tables");
  for (const { title, header, rows } of tables) {
    add(parent, "h2", title);
    if (rows.length) table(parent, header, rows);
    else add(parent, "p", "Nothing yet.");
  }
  add(parent, "p", note, "note");
}

opening.addEventListener("change", (event) => {
  if (event.target.name === "kind") showKind();
  const listing = event.target.id === "listings" && service.listings[event.target.value];
  for (const [name, value] of Object.entries(listing || {})) opening.elements[name].value = value ?? "";
});
opening.addEventListener("submit", async (event) => {
  event.preventDefault();
  const started = await ask("api/sittings", { ...Object.fromEntries(new FormData(opening)), key }, { again: () => opening.requestSubmit() });
  if (started) location.hash = started.id;
});
addEventListener("hashchange", route);
route();
