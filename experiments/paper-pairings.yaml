# The paper's 3×3 pairings of buyer and seller, with the successors of its three models.
# `evoemo estimate paper-pairings` gives the cost.
listings: craigslist
scenarios: {train: 20, holdout: 40, price_range: [50, 5000]}
buyer: {model: openai/gpt-5.4-mini}
seller: {model: openai/gpt-5.4-mini}
search: {method: genetic}
limits: {workers: 32, dollars: 400}
sweep:
  seeds: [0, 1, 2, 3, 4]
  grid:
    buyer.model: &models [openai/gpt-5.4-mini, gemini/gemini-3.1-pro-preview, deepseek/deepseek-v4-flash]
    seller.model: *models
