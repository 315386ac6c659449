# The paper's 3×3 pairings of buyer and seller, with the successors of its three models.
# `evoemo estimate paper-pairings` gives the cost, most of which is Gemini's thinking. The cap pays for about one seed:
# see what that cost, and then raise it.
listings: craigslist
scenarios: {train: 20, holdout: 40, price_range: [50, 5000]}
buyer: {model: openai/gpt-5.4-mini}
seller: {model: openai/gpt-5.4-mini}
search: {method: genetic}
limits: {workers: 32, dollars: 400}
sweep:
  seeds: [0, 1, 2, 3, 4]
  variants:
    gpt buys from gpt: {buyer: &gpt {model: openai/gpt-5.4-mini}, seller: *gpt}
    gpt buys from gemini: {buyer: *gpt, seller: &gemini {model: gemini/gemini-3.1-pro-preview}}
    # DeepSeek ignores temperature while it thinks, and it thinks by default.
    gpt buys from deepseek: {buyer: *gpt, seller: &deepseek {model: deepseek/deepseek-v4-flash, reasoning_effort: none}}
    gemini buys from gpt: {buyer: *gemini, seller: *gpt}
    gemini buys from gemini: {buyer: *gemini, seller: *gemini}
    gemini buys from deepseek: {buyer: *gemini, seller: *deepseek}
    deepseek buys from gpt: {buyer: *deepseek, seller: *gpt}
    deepseek buys from gemini: {buyer: *deepseek, seller: *gemini}
    deepseek buys from deepseek: {buyer: *deepseek, seller: *deepseek}
