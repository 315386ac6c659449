# A model that haggles in its own words, with no menu, on both sides. It needs 7 to 10 GB, and an hour on two cores.
listings: craigslist
scenarios: {train: 40, holdout: 150, holdout_at_least: 20}
buyer:
  model: local/HuggingFaceTB/SmolLM3-3B
  play: chat
seller:
  model: local/HuggingFaceTB/SmolLM3-3B
  play: chat
negotiation: {max_turns: 4}
search: {population: 20, scenarios_per_policy: 3, generations: 5, patience: null, race: 0}
compare: {baselines: vanilla}
limits: {workers: 40}
