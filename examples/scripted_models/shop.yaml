listings: sample
buyer: {model: simulated}
seller: {model: openai/shop, api_base: "http://127.0.0.1:8000/v1", prompt: ../shop_prompt/shop.j2}
search:
  writer: {model: openai/writer, api_base: "http://127.0.0.1:8000/v1"}
scenarios: {train: 20, holdout: 20}
limits: {negotiations: 40}
