# The chip game of Choose Your Agent (arXiv 2602.12089): a Bayesian delegate beside two simulated stand-ins for people.
# For a language model as the delegate, add --set buyer.model=…
game: chips
chips: {colours: 3, bayesian: [buyer]}
scenarios: {train: 100, holdout: 200}
buyer: {model: simulated}
seller: {model: simulated}
search: {population: 12, generations: 4, scenarios_per_policy: 25}
