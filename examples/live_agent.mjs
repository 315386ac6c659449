// One conversation with `evoemo live`, from Node 18 or later. The supplier's answers are made up.
//
// node examples/live_agent.mjs http://127.0.0.1:8766/

import { randomUUID } from "node:crypto";

const address = process.argv[2];
const token = process.env.EVOEMO_TOKEN;

async function call(name, body) {
  const headers = { "content-type": "application/json", ...(token && { authorization: `Bearer ${token}` }) };
  const response = await fetch(new URL(name, address), { method: "POST", headers, body: JSON.stringify(body) });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

const id = randomUUID();
let mood = await call("start", { id, listed_price: 1000 });
console.log(mood.turn, mood.instruction); // put it into your model's prompt
for (const seller_price of [950, 900]) {
  mood = await call("advance", { id, turn: mood.turn, seller_price });
  console.log(mood.turn, mood.instruction);
}
console.log(await call("finish", { id, reward: 100 }));
