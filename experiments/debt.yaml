# A creditor negotiates the days that a debtor gets to pay, and wants them few.
# The scenarios are model-written, and a small real model plays both sides, with no key.
domain: debt
scenarios: {train: 30, holdout: 30}
buyer:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
seller:
  model: local/HuggingFaceTB/SmolLM2-360M-Instruct
negotiation: {max_turns: 5}
search: {population: 10, scenarios_per_policy: 2, generations: 10, patience: null, race: 0}
limits: {workers: 40}
