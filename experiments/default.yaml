# A small real model on both sides, with no key. Sized to end within ten minutes on two cores.
listings: craigslist
scenarios:
  train: 20
  holdout: 20
buyer:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
seller:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
negotiation:
  max_turns: 5
search:
  population: 10
  generations: 5
  scenarios_per_policy: 4
  finalists: 3
  race: 18
limits:
  workers: 40
