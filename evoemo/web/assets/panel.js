// What stands beside the negotiation: the facts, the emotion, and the prices or the chips.
import { add, byId, emptied, table } from "./dom.js";
import { capital, isMarketplace, money, terms } from "./domain.js";

export const hues = {};

export function emotionTag(parent, emotion) {
  add(parent, "span", emotion, "emotion").style.setProperty("--hue", hues[emotion]);
}

export function showPanel(state) {
  const chips = "holdings" in state;
  byId("title").textContent = state.title;
  byId("description").textContent = chips
    ? "Trade chips for ones that are worth more to you. Green is worth $0.50 to all. The others' values are private."
    : state.description;
  const facts = chips
    ? { Turn: `${state.turn} of 9`, "Gained so far": money(state.gained / 100) }
    : { [isMarketplace() ? "Listed" : "Opening"]: money(state.price), Target: money(state.target), [terms.budget]: money(state.budget) };
  const list = emptied("facts");
  const guided = state.mode !== "none" && !state.ending && { [terms.state]: state.emotion ? "" : "none" };
  for (const [name, value] of Object.entries({ ...facts, ...guided })) {
    const pair = add(list, "div");
    add(pair, "dt", capital(name));
    const figure = add(pair, "dd", value);
    if (!value) emotionTag(figure, state.emotion);
  }
  byId("change").hidden = chips || !state.revisable;
  (chips ? showChips : showPrices)(emptied("board"), state);
  const assigned = state.assigned ? ` Assigned help: ${state.assigned}.` : "";
  byId("players").textContent = `Policy: ${state.policy_name}. Helper: ${state.helper}. Against: ${state.opponent}.${assigned}`;
}

function showChips(board, state) {
  const seats = state.holdings.map((_, seat) => (seat === state.seat ? "You" : `Seat ${seat + 1}`));
  const rows = Object.entries(state.values).map(([colour, cents]) => [
    colour,
    money(cents / 100),
    ...state.holdings.map((held) => held[colour]),
  ]);
  const grid = table(board, ["Chip", "To you", ...seats], rows);
  for (const row of grid.tBodies[0].rows) row.cells[0].className = `chip ${row.cells[0].textContent}`;
}

function showPrices(board, state) {
  const offers = state.lines.map((line, index) => ({ ...line, index })).filter((line) => line.price);
  const prices = [state.target, state.budget, ...offers.map((line) => line.price)];
  const [low, high] = [Math.min(...prices), Math.max(...prices)];
  const left = Math.max(58, 14 + 6.2 * money(high).length); // room for the labels
  const x = (index) => left + (index / Math.max(state.lines.length - 1, 4)) * (290 - left);
  const y = (price) => 122 - ((price - low) / (high - low || 1)) * 106;
  const svg = add(board, "svg");
  const set = (element, values) => Object.entries(values).forEach(([name, value]) => element.setAttribute(name, value));
  const told = offers.map((line) => `${line.who} ${money(line.price)}`).join(", ");
  set(svg, { viewBox: "0 0 300 152", role: "img", "aria-label": `${capital(terms.price)}s so far: ${told}` });
  for (const price of new Set([low, high])) set(add(svg, "text", money(price)), { x: left - 8, y: y(price) + 4, "text-anchor": "end" });
  for (const [name, shift] of [["budget", -4], ["target", 11]]) {
    set(add(svg, "line", "", "mark"), { x1: left - 4, x2: 298, y1: y(state[name]), y2: y(state[name]) });
    set(add(svg, "text", terms[name] ?? name), { x: 298, y: y(state[name]) + shift, "text-anchor": "end" });
  }
  for (const [own, side, at] of [[true, "you", left], [false, "seller", left + 44]]) {
    const points = offers.filter((line) => line.own === own);
    set(add(svg, "polyline", "", side), { points: points.map((line) => `${x(line.index)},${y(line.price)}`).join(" ") });
    points.forEach((line) => set(add(svg, "circle", "", side), { cx: x(line.index), cy: y(line.price), r: 3.5 }));
    set(add(svg, "text", `● ${terms[side] ?? side}`, side), { x: at, y: 148 });
  }
}
