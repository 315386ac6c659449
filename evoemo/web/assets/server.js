import { byId } from "./dom.js";

let waiting = 0;

// Gives the server's answer, or null after showing what went wrong. `again` is what Retry does.
export async function ask(path, body, { busy = "", again = null } = {}) {
  const options = body && { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  byId("problem").hidden = true;
  if (busy) byId("thinking").textContent = busy;
  waiting += 1;
  try {
    const response = await fetch(path, options);
    const answer = await response.json();
    if (response.ok) return answer;
    showProblem(answer.error, response.status >= 500 && again);
  } catch {
    showProblem("The server doesn't answer. Nothing is lost: start it again, and retry.", again);
  } finally {
    waiting -= 1;
    if (!waiting) byId("thinking").textContent = "";
  }
  return null;
}

function showProblem(message, again) {
  byId("problem").firstElementChild.textContent = message;
  byId("problem").hidden = false;
  byId("retry").hidden = !again;
  byId("retry").onclick = again || null;
  if (again) byId("retry").focus();
}
