# Fine-tunes a small model to play both sides as the corpus's people did. Sized for twenty minutes on two cores.
listings: craigslist
scenarios: {train: 20, holdout: 40}
role: both
objective: utility
buyer:
  model: local/HuggingFaceTB/SmolLM2-135M-Instruct
  structured: false  # nothing holds it to the format, so the report shows whether it has learned that
seller:
  structured: false
negotiation:
  max_turns: 6
train:
  method: sft
  steps: 100
limits:
  workers: 40
