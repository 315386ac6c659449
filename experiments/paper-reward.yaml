# The ratio reward against the difference reward. Compare their savings and turns: the rewards differ in scale.
# `evoemo estimate paper-reward` gives the cost.
# `evoemo sweep paper-reward --simulated` runs it on the simulator.
listings: craigslist
scenarios: {train: 20, holdout: 40, price_range: [50, 5000]}
buyer: {model: openai/gpt-5.4-mini}
seller: {model: openai/gpt-5.4-mini}
search: {method: genetic}
limits: {workers: 32, dollars: 100}
sweep:
  seeds: [0, 1, 2, 3, 4]
  grid:
    objective: [savings, savings-difference]
