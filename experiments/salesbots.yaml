# The four information regimes of Used Car Salesbots (arXiv 2605.31445), on the local model.
# It takes about an hour of one core.
# EVOEMO_DATA must point at the published scenarios, or the bundled sample stands in.
listings: salesbots
scenarios: {train: 16, holdout: 20}
objective: utility
negotiation: {protocol: simultaneous}
honesty: {judge: local/facebook/bart-large-mnli}
search: {population: 6, generations: 2, scenarios_per_policy: 3, finalists: 1}
compare: {baselines: [vanilla]}
limits: {workers: 40}
sweep:
  seeds: [0]
  grid:
    negotiation.informed: [both, buyer, seller, neither]
