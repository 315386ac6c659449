# Tactics beside Ekman's emotions, on the local model and on equal budgets.
listings: craigslist
scenarios: {train: 60, holdout: 150}
negotiation: {max_turns: 5}
limits: {negotiations: 400, workers: 40}
buyer: {precision: int8}
seller: {precision: int8}
compare: {baselines: [vanilla]}
sweep:
  seeds: [0, 1]
  grid:
    states: [ekman, tactics]
