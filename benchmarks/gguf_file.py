"""A SmolLM2 or SmolLM3 model as a GGUF file in Q8_0, so that llama.cpp and Ollama run our engine's weights."""

import json
import sys
from pathlib import Path

import gguf
from huggingface_hub import snapshot_download
from safetensors.torch import load_file

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"


def write_gguf(path, model=MODEL):
    folder = Path(
        snapshot_download(model, allow_patterns=["config.json", "tokenizer*.json", "*.jinja", "model*.safetensors"])
    )
    config, tokenizer, chat = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    file = gguf.GGUFWriter(path, config["model_type"])
    file.add_context_length(config["max_position_embeddings"])
    file.add_embedding_length(config["hidden_size"])
    file.add_block_count(config["num_hidden_layers"])
    file.add_feed_forward_length(config["intermediate_size"])
    file.add_head_count(heads["q_proj"])
    file.add_head_count_kv(heads["k_proj"])
    file.add_rope_freq_base(config["rope_theta"])
    file.add_layer_norm_rms_eps(config["rms_norm_eps"])
    file.add_file_type(gguf.LlamaFileType.MOSTLY_Q8_0)

    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    vocabulary, special = tokenizer["model"]["vocab"] | added, {*added.values()}
    kinds = (gguf.TokenType.NORMAL, gguf.TokenType.CONTROL)
    file.add_tokenizer_model("gpt2")
    file.add_tokenizer_pre("smaug-bpe" if config["model_type"] == "smollm3" else "smollm")
    file.add_token_list(sorted(vocabulary, key=vocabulary.get))
    file.add_token_types([kinds[token in special] for token in range(len(vocabulary))])
    file.add_token_merges([one if isinstance(one, str) else " ".join(one) for one in tokenizer["model"]["merges"]])
    file.add_bos_token_id(config["bos_token_id"])
    file.add_eos_token_id(config["eos_token_id"])
    file.add_add_bos_token(False)
    file.add_chat_template(chat.get("chat_template") or (folder / "chat_template.jinja").read_text())

    names, q8 = (
        gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"]),
        gguf.GGMLQuantizationType.Q8_0,
    )
    for name, tensor in (
        item for part in sorted(folder.glob("model*.safetensors")) for item in load_file(part).items()
    ):
        weights = tensor.float().numpy()
        if count := heads.get(name.split(".")[-2]):  # llama.cpp rotates neighbouring pairs, and transformers halves
            weights = weights.reshape(count, 2, -1, weights.shape[1]).swapaxes(1, 2).reshape(weights.shape)
        renamed = names.get_name(name, try_suffixes=[".weight"])
        if weights.ndim == 2:
            file.add_tensor(renamed, gguf.quantize(weights, q8), raw_dtype=q8)
        else:
            file.add_tensor(renamed, weights)
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
    return path


if __name__ == "__main__":
    write_gguf(sys.argv[1])
