// Which of the three screens is shown, and the summary.
import { add, byId, emptied, table } from "./dom.js";
import { showHome } from "./home.js";
import { hideProblem, participant, request } from "./server.js";
import { enter, leave } from "./session.js";

let service = null;

function screen(name) {
  for (const main of document.querySelectorAll("main")) main.hidden = main.id !== name;
  byId(name).querySelector("h1").focus();
}

async function route() {
  leave();
  hideProblem();
  for (const main of document.querySelectorAll("main")) main.hidden = true;
  const name = location.hash.slice(1);
  const load = (path) => request(path, { again: route });
  if (!name || !service) service = await load("api/home");
  if (!service) return;
  byId("to-summary").hidden = service.study;
  byId("sign-out").hidden = !(service.study && participant.get());
  byId("sign-out").textContent = `Sign out ${participant.get()}`;
  const answer = name ? await load(name === "summary" ? "api/summary" : `api/sessions/${encodeURIComponent(name)}`) : service;
  if (!answer || name !== location.hash.slice(1)) return;
  const [id, show] = !name ? ["home", showHome] : name === "summary" ? ["summary", showSummary] : ["session", enter];
  screen(id);
  show(answer);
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

byId("sign-out").addEventListener("click", () => {
  participant.set("");
  byId("opening").reset();
  if (!location.hash) route();
});
// The second click of a double click would land on whatever the first one brought up.
addEventListener(
  "click",
  (event) => {
    if (event.detail < 2 || !event.target.closest("button, a")) return;
    event.preventDefault();
    event.stopPropagation();
  },
  true,
);
addEventListener("hashchange", route);
route();
