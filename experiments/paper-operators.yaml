# Elitism, mutation, crossover and population, each varied alone over the paper's values.
# `evoemo estimate paper-operators` gives the cost.
# `evoemo sweep paper-operators --simulated` runs it on the simulator.
listings: craigslist
scenarios: {train: 20, holdout: 40, price_range: [50, 5000]}
buyer: {model: openai/gpt-5.4-mini}
seller: {model: openai/gpt-5.4-mini}
search: {method: genetic}
limits: {workers: 32, dollars: 400}
sweep:
  seeds: [0, 1, 2, 3, 4]
  variants:
    defaults: {}
    elitism 0.1: {search.elitism: 0.1}
    elitism 0.5: {search.elitism: 0.5}
    mutation 0.25: {search.mutation: 0.25}
    mutation 0.5: {search.mutation: 0.5}
    crossover 0.5: {search.crossover: 0.5}
    crossover 0.75: {search.crossover: 0.75}
    crossover 1: {search.crossover: 1}
    population 10: {search.population: 10}
    population 50: {search.population: 50}
