"""Fetching a model's files, from the hub or a folder."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import transformers

from evoemo.errors import InputError
from evoemo.models import adapters
from evoemo.text import one_line


@contextmanager
def loading_errors(name: str) -> Iterator[None]:
    transformers.logging.set_verbosity_error()
    if not sys.stderr.isatty():
        transformers.logging.disable_progress_bar()
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # the hub, its HTTP client and transformers each raise their own kinds
        verb = "loaded" if Path(name).is_dir() else "downloaded or loaded"
        raise InputError(
            f"The model local/{name} can't be {verb} ({one_line(str(error), 160)}). Check its name and your "
            "connection, give a folder as local/<folder>, or try `evoemo evolve simulated`, which needs no model."
        ) from None


def revision(name: str) -> str | None:
    """The hub's cache names a snapshot's folder after its commit."""
    if Path(name).is_dir():
        return adapters.digest(Path(name)) if Path(name, adapters.CONFIG).exists() else None
    return Path(transformers.utils.cached_file(name, "config.json", local_files_only=True)).parent.name[:12]


def load_chat_model(name: str, dtype: Any, attention: str, *, trainable: bool = False) -> tuple[Any, Any]:
    """Its tokenizer and network. An adapter is merged into its base model, unless it is to be trained on."""
    is_adapter = Path(name, adapters.CONFIG).exists()
    base = adapters.base_model(Path(name)) if is_adapter else name
    with loading_errors(base):
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, trust_remote_code=False)
        if not tokenizer.chat_template:
            raise ValueError("it has no chat template, so it is not an instruction-tuned model")
        network = transformers.AutoModelForCausalLM.from_pretrained(
            base, dtype=dtype, attn_implementation=attention, use_safetensors=True, trust_remote_code=False
        )
    if not is_adapter:
        return tokenizer, network
    try:
        from peft import PeftModel
    except ModuleNotFoundError:
        raise InputError(f'local/{name} needs peft. In a clone of EvoEmo, run: pip install ".[train]".') from None
    with loading_errors(name):
        adapted = PeftModel.from_pretrained(network, name, is_trainable=trainable, torch_device="cpu")
    return tokenizer, adapted if trainable else adapted.merge_and_unload()
