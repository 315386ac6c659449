import pytest


@pytest.fixture(scope="session")
def tiny(tmp_path_factory):
    """A real Llama with random weights and a real tokenizer, small enough to train in seconds."""
    import torch
    import transformers

    folder = tmp_path_factory.mktemp("models") / "tiny-10M"
    tokenizer = transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    words = [
        "You are the buyer seller. Budget target Floor Reply offer accept walk: words For sale They user assistant"
    ]
    tokenizer = tokenizer.train_new_from_iterator(words * 9, 400)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_hidden_layers": 2, "num_attention_heads": 2}
    sizes["max_position_embeddings"] = 16_384  # a person's session may last 30 turns
    config = transformers.LlamaConfig(
        vocab_size=len(tokenizer), eos_token_id=tokenizer.eos_token_id, initializer_range=0.1, **sizes
    )
    torch.manual_seed(0)
    transformers.LlamaForCausalLM(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return f"local/{folder}"


@pytest.fixture(scope="session")
def small(tiny):
    """An experiment that trains it, with changes to any section."""
    base = {
        "listings": "sample",
        "scenarios": {"train": 8, "holdout": 3},
        "objective": "utility",
        "buyer": {"model": tiny, "precision": "float32"},
        "seller": {"model": "simulated"},
        "negotiation": {"max_turns": 2},
        "train": {"steps": 2, "batch": 4, "group": 2, "micro_batch": 4},
    }
    return lambda **changes: base | {k: base.get(k, {}) | v if isinstance(v, dict) else v for k, v in changes.items()}


@pytest.fixture(scope="session")
def tuned(small, tmp_path_factory):
    """A run that has taught it to write short lines."""
    import evoemo

    train = {"data": "simulated", "steps": 40, "batch": 8, "micro_batch": 8, "learning_rate": 0.02}
    experiment = small(train=train, role="both", seller={"model": small()["buyer"]["model"]})
    return evoemo.train(experiment, tmp_path_factory.mktemp("tuned"))
