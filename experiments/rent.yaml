# A tenant negotiates a monthly rent with a landlord, and wants it low.
# The scenarios are model-written, and a small real model plays both sides, with no key.
domain: rent
scenarios: {train: 30, holdout: 30}
buyer:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
seller:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
negotiation: {max_turns: 5}
search: {population: 10, scenarios_per_policy: 2, generations: 10, patience: null, race: 0}
limits: {workers: 40}
