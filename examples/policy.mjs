// A best.json in JavaScript, as docs/reference/policy.md specifies it. Run by itself, it checks the test vectors.
//
// node examples/policy.mjs docs/reference/policy-vectors.json

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const EMOTIONS = ["anger", "disgust", "fear", "happiness", "sadness", "surprise", "neutral"];
const sum = (values) => values.reduce((total, value) => total + value, 0);

export class Mood {
  turn = 1;
  #answers = new Map();

  constructor(policy) {
    this.policy = policy;
    this.states = policy.states ?? EMOTIONS;
    this.emotion = policy.first;
  }

  get instruction() {
    return this.policy.instructions[this.emotion] ?? "";
  }

  get temperature() {
    const schedule = this.policy.temperature;
    return schedule && Math.max(schedule.floor, schedule.start * (1 - schedule.decay) ** (this.turn - 1));
  }

  // Returns the chances that the next state was drawn with.
  advance(signs = {}, draw = Math.random()) {
    this.turn += 1;
    if (this.emotion === null) return null;
    const { transitions, reactions = {}, adaptation = 0 } = this.policy;
    const cues = { ...signs, late: Math.min((this.turn - 2) / 4, 1) };
    const shift = (next) => sum(Object.entries(reactions).map(([cue, shifts]) => (cues[cue] ?? 0) * shifts[next]));
    let row = normalised(transitions[this.states.indexOf(this.emotion)].map((p, next) => p * Math.exp(shift(next))));
    const [won, shown] = this.#answers.get(this.emotion) ?? [0, 0];
    this.#answers.set(this.emotion, [won + (cues.held || cues.threat ? 0 : 1), shown + 1]);
    if (adaptation) {
      const rates = this.states.map((state) => this.#answers.get(state) ?? [0, 0]).map(([s, n]) => (s + 1) / (n + 2));
      row = normalised(row.map((p, next) => (p + 0.01) * rates[next] ** adaptation));
    }
    this.emotion = this.states.find((_, next) => sum(row.slice(0, next + 1)) > draw * sum(row));
    return row;
  }
}

function normalised(weights) {
  return weights.map((weight) => weight / sum(weights));
}

if (import.meta.url === pathToFileURL(process.argv[1]).href) {
  const close = (one, other) => one === other || (one !== null && other !== null && Math.abs(one - other) < 1e-9);
  let checked = 0;
  for (const { name, policy, turns } of JSON.parse(readFileSync(process.argv[2], "utf8")).cases) {
    const mood = new Mood(policy);
    for (const turn of turns) {
      const chances = turn.turn > 1 ? mood.advance(turn.cues, turn.draw) : null;
      assert.deepEqual([mood.emotion, mood.instruction], [turn.emotion, turn.instruction], name);
      assert(close(mood.temperature, turn.temperature), name);
      assert((turn.chances ?? []).every((chance, next) => close(chance, chances[next])), name);
      checked += 1;
    }
  }
  console.log(`${checked} turns agree`);
}
