// The form that starts a negotiation or a game, and the list of earlier ones.
import { allowDelegate } from "./delegate.js";
import { add, byId, emptied } from "./dom.js";
import { isMarketplace, money, terms, useDomain, wantsLow } from "./domain.js";
import { hideProblem, participant, request } from "./server.js";
import { announce } from "./session.js";

const opening = byId("opening");
const fields = opening.elements;
const KINDS = { practice: "Practice", real: "For real", chips: "Chip game", watch: "Two models" };
let service = null;
let listings = [];
let key = "";
const AIMS = ["target", "budget"];
const typed = new Set(); // the aims that the person has typed since the last start. Any other belongs to its listing.

export function showHome(next) {
  if (!service) Object.entries(next.defaults).forEach(([name, value]) => (fields[name].value = value));
  service = next;
  useDomain(service);
  fields.target.placeholder = `${wantsLow() ? 75 : 125}% of it`;
  fields.budget.placeholder = isMarketplace() ? "the price" : "the same";
  byId("search").placeholder = isMarketplace() ? "such as bike" : "";
  const limit = `your ${terms.budget} the ${wantsLow() ? "most" : "least"} that you accept`;
  byId("about-aims").textContent = `Your target is what you hope for, and ${limit}. The ${terms.seller} sees neither.`;
  key = crypto.randomUUID().slice(-12);
  byId("search").value = "";
  showListings(service);
  const chosen = service.policies.includes(fields.policy.value) ? fields.policy.value : service.policies[0];
  byId("policies").replaceChildren(...service.policies.map((name) => new Option(name, name, false, name === chosen)));
  const outlines = emptied("outlines");
  for (const name of service.policies) add(outlines, "li", ` ${service.outlines[name]}`).prepend(add(outlines, "b", `${name}:`));
  byId("participant").hidden = !service.study;
  byId("first-mode").hidden = fields.participant.required = service.study;
  fields.participant.value = service.study ? participant.get() : "";
  emptied("recent");
  showEarlier(service);
  showChoices();
}

function showListings(found) {
  listings = found.listings;
  const searched = byId("search").value.trim();
  const first = !searched ? "or type one" : listings.length ? `${listings.length} found` : "None found";
  const options = listings.map((one, index) => new Option(`${one.title} (${money(one.price)})`, index));
  byId("listings").replaceChildren(new Option(first, ""), ...options);
}

function showEarlier({ recent, older }) {
  const list = byId("recent");
  for (const one of recent) {
    const item = add(list, "li");
    add(item, "a", one.title).href = `#${one.id}`;
    add(item, "small", `${KINDS[one.kind]} · ${new Date(one.started).toLocaleString()} · ${one.ending || "Still open."}`);
  }
  byId("earlier").hidden = !list.children.length;
  byId("older").hidden = !older;
  byId("older").textContent = `Show older ones (${older})`;
}

function showChoices() {
  const shown = opening.querySelector("[name=kind]:checked").dataset.fields;
  for (const id of ["listing", "table"]) byId(id).hidden = byId(id).disabled = id !== shown;
  byId("first-window").hidden = fields.veto.disabled = service.study || fields.mode.value !== "delegate";
  byId("about-policy").textContent = service.outlines[fields.policy.value];
  byId("about-kind").textContent = {
    practice: `You negotiate with a model ${terms.seller}: ${service.opponent}.`,
    real: `You paste in what a real ${terms.seller} wrote, and copy out your reply. Nothing is sent to them for you.`,
    chips: `You trade chips for nine turns with two other players: ${service.opponent}.`,
  }[fields.kind.value];
}

byId("search").addEventListener("input", async ({ target }) => {
  const search = target.value;
  const found = await request(`api/listings?${new URLSearchParams({ search })}`);
  if (found && search === target.value) showListings(found);
});
byId("search").addEventListener("keydown", (event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  byId("listings").focus();
});
byId("older").addEventListener("click", async () => {
  const skip = byId("recent").children.length;
  const more = await request(`api/sessions?skip=${skip}`);
  if (more && skip === byId("recent").children.length) showEarlier(more);
});
fields.participant.addEventListener("change", async () => {
  participant.set(fields.participant.value);
  const own = await request("api/sessions");
  emptied("recent");
  if (own) showEarlier(own);
});
opening.addEventListener("reset", () => typed.clear());
opening.addEventListener("input", ({ target: { name, value } }) => {
  if (AIMS.includes(name)) typed[value ? "add" : "delete"](name);
  if (["title", "price"].includes(name)) AIMS.forEach((aim) => typed.has(aim) || (fields[aim].value = ""));
});
opening.addEventListener("change", (event) => {
  showChoices();
  const listing = event.target.id === "listings" && listings[event.target.value];
  for (const [name, value] of Object.entries(listing || {})) if (!typed.has(name)) fields[name].value = value ?? "";
});
opening.addEventListener("submit", async (event) => {
  event.preventDefault();
  hideProblem();
  participant.set(fields.participant.value);
  const body = { ...Object.fromEntries(new FormData(opening)), key };
  const started = await request("api/sessions", { body, again: () => opening.requestSubmit() });
  if (!started) return;
  typed.clear();
  if (started.id !== body.key) announce("Finish this one first. Your next one starts after it.");
  else if ("veto" in body) allowDelegate(started.id);
  location.hash = started.id;
});
