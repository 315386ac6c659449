"""Tiny random models of many kinds: the engine gives transformers' own logits, or refuses the model."""

from contextlib import closing
from pathlib import Path

import pytest
import torch
import transformers

import evoemo
from evoemo.models.local import architecture, int8, llama
from evoemo.models.local.network import Network
from tests.support import BRIEF

pytestmark = pytest.mark.model
SIZES = {"hidden_size": 64, "intermediate_size": 64, "num_attention_heads": 4, "num_key_value_heads": 2}
SIZES |= {"num_hidden_layers": 2, "initializer_range": 0.2, "eos_token_id": 2, "pad_token_id": 0, "bos_token_id": 1}
MIXED = {"layer_types": ["sliding_attention", "full_attention"], "sliding_window": 5, "head_dim": 16}
LONG_ROPE = {"rope_type": "longrope", "short_factor": [1.0] * 8, "long_factor": [9.0] * 8, "rope_theta": 1e4}
KINDS = {
    "smollm3": {"no_rope_layer_interval": 2},
    "granite": {"logits_scaling": 8.0},
    "cohere": {"logit_scale": 0.0625},
    "gemma2": {"final_logit_softcapping": 1.0, "attn_logit_softcapping": 0.5, **MIXED},
    "gemma3_text": MIXED,
    "mistral": {"sliding_window": 5},
    "qwen2": {},
    "qwen3": {"head_dim": 16},
    "olmo2": {},
    "phi3": {"original_max_position_embeddings": 64, "max_position_embeddings": 512, "rope_parameters": LONG_ROPE},
}
HYBRIDS = {
    "lfm2": {"layer_types": ["conv", "full_attention"]},
    "qwen3_5_text": {"layer_types": ["linear_attention", "full_attention"], "head_dim": 16},
    "granitemoehybrid": {"layer_types": ["mamba", "attention"], "mamba_n_heads": 8, "mamba_d_state": 8},
    "falcon_h1": {"mamba_d_ssm": 64, "mamba_n_heads": 8, "mamba_d_state": 8, "mamba_chunk_size": 8},
    "mamba": {},
    "bloom": {},
}


@pytest.fixture(scope="module")
def tokenizer():
    return transformers.AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")


def saved(kind, tokenizer):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SIZES, **(KINDS | HYBRIDS)[kind])
    plain = transformers.AutoModelForCausalLM.from_config(config, attn_implementation="eager").eval()
    for part in (plain, tokenizer):
        part.save_pretrained("tiny")
    return plain


@pytest.mark.parametrize("kind", KINDS)
def test_texts_that_share_passes_get_transformers_own_logits_past_any_window(kind, tokenizer):
    plain, texts = saved(kind, tokenizer), [[5, 900, *range(first, first + 28)] for first in (17, 4000, 300)]
    with closing(Network("tiny", "float32")) as engine, torch.no_grad():
        for length in (12, 13, 14):
            engine.step([text[:length] for text in texts])
        for text, path in zip(texts, engine.step(texts), strict=True):
            assert torch.allclose(engine.logits(path), plain(torch.tensor([text])).logits[0], atol=1e-3)
        assert engine.context == 64 if kind == "phi3" else engine.context >= 2048


@pytest.mark.parametrize("kind", ["smollm3", "gemma3_text", "qwen2", "phi3"])
@pytest.mark.parametrize("precision", ["bfloat16", *["int8"] * int8.available()])
def test_rounding_stays_well_within_the_check_and_leaves_the_files_alone(kind, precision, tokenizer, monkeypatch):
    saved(kind, tokenizer).bfloat16().save_pretrained("tiny")
    stored = Path("tiny/model.safetensors").read_bytes()
    monkeypatch.setitem(architecture.TOLERANCE, precision, architecture.TOLERANCE[precision] / 2)
    Network("tiny", precision).close()
    assert Path("tiny/model.safetensors").read_bytes() == stored


def test_a_fused_layer_lies_wholly_on_its_models_device(tokenizer):
    model = saved("smollm3", tokenizer).to("meta")  # which stands for a GPU
    fused = llama.fuse(model.model.layers[0], model.config)
    assert {tensor.device.type for tensor in fused.state_dict().values()} == {"meta"}


@pytest.mark.parametrize("kind", HYBRIDS)
def test_a_model_that_it_would_compute_wrongly_starts_no_run(kind, tokenizer):
    saved(kind, tokenizer)
    with pytest.raises(evoemo.InputError, match=r"can't compute .* rightly.*api_base"):
        evoemo.evolve(
            {"listings": "sample", "buyer": {"model": "simulated"}, "seller": {"model": "local/tiny"}} | BRIEF, "run"
        )
    assert not Path("run").exists()


@pytest.mark.parametrize("precision", ["float32", *["int8"] * int8.available()])
def test_the_numbers_alone_give_away_a_kind_that_is_on_no_list(precision, tokenizer, monkeypatch):
    saved("lfm2", tokenizer)
    monkeypatch.setattr(architecture, "keeps_other_state", lambda *_: False)
    with pytest.raises(evoemo.InputError, match="differ from transformers' own"):
        Network("tiny", precision)
