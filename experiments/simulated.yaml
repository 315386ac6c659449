# No language model: a look at the whole job in seconds. Its results say nothing about real models.
listings: sample
scenarios:
  train: 40
  holdout: 80
buyer:
  model: simulated
seller:
  model: simulated
search:
  population: 20
  generations: 6
  scenarios_per_policy: 25
  patience: null
