listings: sample
buyer: {model: openai/buyer, api_base: "http://127.0.0.1:8000/v1"}
seller: {model: openai/seller, api_base: "http://127.0.0.1:8000/v1"}
search:
  writer: {model: openai/writer, api_base: "http://127.0.0.1:8000/v1"}
scenarios: {train: 20, holdout: 20}
limits: {negotiations: 120}
