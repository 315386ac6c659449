# `default`, at a larger size: every listing of the corpus that is not trained on is held out.
listings: craigslist
scenarios: {train: 60, holdout: 231}
negotiation: {max_turns: 5}
limits: {negotiations: 400, workers: 40}
