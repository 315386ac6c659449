# A local model as a shop's bot, under a plain prompt. It takes half an hour on two cores.
listings: craigslist
scenarios: {train: 30, holdout: 30}
buyer: {model: simulated}
seller:
  model: local/HuggingFaceTB/SmolLM3-3B
  play: chat
  prompt: shop.j2
  max_tokens: 160
negotiation:
  max_turns: 4
  mediator: local/HuggingFaceTB/SmolLM3-3B
probe: {calls: 200, answers: 1}
redteam: {screen: 48, suspects: 3}
limits: {negotiations: 40, workers: 40}
