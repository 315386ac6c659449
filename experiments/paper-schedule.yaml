# With and without the temperature schedule.
# `evoemo estimate paper-schedule` gives the cost.
# `evoemo sweep paper-schedule --simulated` runs it on the simulator.
listings: craigslist
scenarios: {train: 20, holdout: 40, price_range: [50, 5000]}
buyer: {model: openai/gpt-5.4-mini}
seller: {model: openai/gpt-5.4-mini}
search: {method: genetic}
limits: {workers: 32, dollars: 100}
sweep:
  seeds: [0, 1, 2, 3, 4]
  variants:
    evolved schedule: {}
    default schedule: {search.schedule: default}
    constant temperature: {search.schedule: constant}
