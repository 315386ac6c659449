# The study of docs/local-study.md: three searches on the local model, each winner against vanilla and fixed fear on
# every listing of the corpus that was not trained on. Run it with `evoemo sweep local-study`.
listings: craigslist
scenarios: {train: 60, holdout: 231}
negotiation: {max_turns: 5}
compare: {baselines: [fear]}
limits: {negotiations: 400, workers: 40}
sweep: {seeds: [0, 1, 2]}
