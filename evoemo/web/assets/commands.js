// The commands that are under way. There is at most one of each kind, and none waits for another.
import { byId } from "./dom.js";
import { request } from "./server.js";

const BUSY = {
  help: "The helper is thinking. You can move without it.",
  continue: "The other side is thinking…",
  paste: "Reading their message…",
};
const underWay = new Map();

// Gives the new state, or null. The same command again does nothing while the first is under way.
export async function post({ id, step, revision }, what, more, handlers) {
  const body = { step, revision, do: what, ...more };
  const own = { sent: JSON.stringify(body), controller: new AbortController() };
  if (underWay.get(what)?.sent === own.sent) return null;
  abort(what);
  underWay.set(what, own);
  showWaiting();
  const next = await request(`api/sessions/${id}`, { body, signal: own.controller.signal, ...handlers });
  if (underWay.get(what) === own) underWay.delete(what);
  showWaiting();
  return next;
}

// A browser keeps only six connections, so a request that nobody waits for must be closed.
export function abort(what) {
  underWay.get(what)?.controller.abort();
  underWay.delete(what);
}

export const abortAll = () => [...underWay.keys()].forEach(abort);

function showWaiting() {
  byId("thinking").textContent = BUSY[[...underWay.keys()].findLast((what) => what in BUSY)] || "";
  byId("again").disabled = underWay.has("continue");
  byId("impatient").hidden = !underWay.has("paste");
}
