# Trains one side for its own utility under simultaneous offers, as Used Car Salesbots (arXiv 2605.31445) does.
# Start both sides from the adapter that `evoemo train` made:
#   evoemo train train-salesbots --set buyer.model=local/PATH --set seller.model=local/PATH
listings: craigslist
scenarios: {train: 100, holdout: 40}
role: buyer
objective: utility
buyer:
  model: local/HuggingFaceTB/SmolLM2-135M-Instruct
seller:
  model: local/HuggingFaceTB/SmolLM2-135M-Instruct
  play: chat
negotiation:
  protocol: simultaneous
train:
  method: grpo
  steps: 25
limits:
  workers: 40
