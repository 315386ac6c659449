# A small real model on both sides, with no key. Sized to end within ten minutes on two cores.
listings: craigslist
scenarios:
  train: 20
  holdout: 240  # a clear verdict takes most of the time
  holdout_at_least: 20
buyer:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
seller:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
negotiation:
  max_turns: 5
search:
  population: 10
  scenarios_per_policy: 2
  generations: 12
  patience: null
  race: 0
limits:
  workers: 40
