# The settings of the EvoEmo paper (arXiv 2509.04310), on hosted models. This costs money: run `evoemo estimate paper`
# first, and set OPENAI_API_KEY. The paper's own models are retired, so their successors stand in.
listings: craigslist
scenarios:
  train: 20
  holdout: 40
  price_range: [50, 5000]
buyer:
  model: openai/gpt-5.4-mini
seller:
  model: openai/gpt-5.4-mini
negotiation:
  max_turns: 30
  mediator: openai/gpt-5.4-mini
search:
  method: genetic
  population: 20
  generations: 5
  patience: 5
  elitism: 0.25
  crossover: 0.7
  mutation: 0.1
  retention: 0.6
  transition_temperature: 0.9
compare:
  correction: bonferroni
limits:
  workers: 32
  dollars: 25
