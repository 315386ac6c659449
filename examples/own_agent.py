"""A plain litellm chat with a policy's emotions. You type the seller's lines.

python examples/own_agent.py populations/first/best.json openai/gpt-5.4-mini
"""

import sys

import litellm

import evoemo

policy_file, model = sys.argv[1:]
mood = evoemo.load_policy(policy_file).start()
messages = [{"role": "system", "content": "You haggle for a used bike, and pay at most $300. Be brief and truthful."}]

for turn, line in enumerate(sys.stdin):
    if turn:
        mood.advance(seller_message=line)  # the seller has answered, so the next emotion is drawn
    messages.append({"role": "user", "content": line.strip()})
    tone = {"role": "system", "content": mood.instruction}
    reply = litellm.completion(model, [*messages, tone], temperature=mood.temperature, drop_params=True)
    messages.append({"role": "assistant", "content": reply.choices[0].message.content})
    print(f"({mood.emotion}) {messages[-1]['content']!r}")
