// Requests to the server, and the one place where their failures are shown.
import { byId } from "./dom.js";

// In a study, this tab sees only what belongs to this code.
export const participant = {
  get: () => sessionStorage.getItem("participant") || "",
  set: (code) => sessionStorage.setItem("participant", code.trim()),
};

// Gives the server's answer, or null after showing what went wrong. `again` is what Retry does.
// A refusal that comes with choices is a question, and goes to `asked`.
export async function request(path, { body, method = body ? "POST" : "GET", signal, again, asked } = {}) {
  const headers = { "Content-Type": "application/json", "X-Participant": encodeURIComponent(participant.get()) };
  try {
    const response = await fetch(path, { method, headers, signal, body: body && JSON.stringify(body) });
    const answer = await response.json();
    if (response.ok) return answer;
    if (answer.choices?.length) asked(answer);
    else showProblem(answer.error, response.status >= 500 && again);
  } catch {
    if (!signal?.aborted) showProblem("The server doesn't answer. Nothing is lost: start it again, and retry.", again);
  }
  return null;
}

// It stands under the buttons of the screen, and so covers none.
export function showProblem(message, again) {
  const box = byId("problem");
  document.querySelector(":is(main:not([hidden]), footer) [data-after-problems]").before(box);
  box.firstElementChild.textContent = message;
  box.hidden = false;
  box.scrollIntoView({ block: "nearest" });
  byId("retry").hidden = !again;
  byId("retry").onclick = () => {
    hideProblem();
    again();
  };
  if (again && document.activeElement === box.parentElement) byId("retry").focus();
}

// The focus goes to the card around it, where a repeated key sends nothing.
export function hideProblem() {
  const box = byId("problem");
  if (box.contains(document.activeElement)) Object.assign(box.parentElement, { tabIndex: -1 }).focus({ preventScroll: true });
  box.hidden = true;
}

byId("dismiss").addEventListener("click", hideProblem);
