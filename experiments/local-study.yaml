# `default`, at a size that measures a gain in reward to about ±0.03. Follow it with `evoemo compare`.
listings: craigslist
scenarios:
  train: 60
  holdout: 120
negotiation:
  max_turns: 5
search:
  population: 10
  generations: 6
  scenarios_per_policy: 8
  race: 80
limits:
  workers: 40
