# Fine-tunes a small model to play both sides as the corpus's people did. Sized for twenty minutes on two cores.
listings: craigslist
scenarios: {train: 20, holdout: 40}
role: both
objective: utility
buyer:
  model: local/HuggingFaceTB/SmolLM2-135M-Instruct
negotiation:
  max_turns: 6
train:
  method: sft
  steps: 100
limits:
  workers: 40
