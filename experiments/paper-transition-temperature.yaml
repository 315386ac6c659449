# How sharply emotions are drawn from the matrix. The paper found 0.4 to 0.6 best.
# `evoemo estimate paper-transition-temperature` gives the cost.
# `evoemo sweep paper-transition-temperature --simulated` runs it on the simulator.
listings: craigslist
scenarios: {train: 20, holdout: 40, price_range: [50, 5000]}
buyer: {model: openai/gpt-5.4-mini}
seller: {model: openai/gpt-5.4-mini}
search: {method: genetic}
limits: {workers: 32, dollars: 200}
sweep:
  seeds: [0, 1, 2, 3, 4]
  grid:
    search.transition_temperature: [0.2, 0.4, 0.6, 0.9, 1.5]
