// The Delegate's countdown. It runs only in a tab where the person has started it, with a window that they saw.
import { byId } from "./dom.js";

const box = byId("countdown");
let allowedIn = null; // a session's id; a reload forgets it
let counting = null; // the state that the timer belongs to
let timer = null;

export const allowDelegate = (id) => (allowedIn = id);
export const isAllowed = (state) => allowedIn === state.id;
export const isCounting = () => counting !== null;

// A veto is noted here first, so that it holds in every tab, even if the server never hears of it.
const vetoKey = (state) => `veto ${state.id}`;
export const noteVeto = (state) => localStorage.setItem(vetoKey(state), state.revision);
export const isVetoed = (state) => localStorage.getItem(vetoKey(state)) === String(state.revision);

// The box keeps what the person is typing, until the stored window changes or the Delegate starts.
export function showWindow(state) {
  const [form, stored] = [byId("window"), `${state.id} ${state.veto}`];
  form.hidden = state.mode !== "delegate";
  byId("allow").hidden = isAllowed(state);
  if (isAllowed(state) || form.dataset.stored !== stored) byId("seconds").value = state.veto;
  form.dataset.stored = stored;
}

export function pauseDelegate() {
  allowedIn = null;
  stopCountdown();
}

export function stopCountdown() {
  clearInterval(timer);
  counting = null;
  box.hidden = true;
}

export function startCountdown(state, send) {
  const name = `${state.id} ${state.revision}`;
  if (counting === name) return;
  stopCountdown();
  counting = name;
  box.hidden = false;
  let [left, last] = [state.veto, Date.now()];
  const tick = () => {
    // Time counts only while the page is in sight.
    if (!document.hidden) left = Math.max(left - Math.min(Date.now() - last, 250) / 1000, 0);
    last = Date.now();
    box.querySelector("progress").value = left / (state.veto || 1);
    box.querySelector("span").textContent = `Sending in ${Math.ceil(left)} s`;
    if (left) return;
    clearInterval(timer);
    send();
  };
  timer = setInterval(tick, 100);
  tick();
}
