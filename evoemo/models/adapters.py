"""A LoRA adapter's folder, in PEFT's layout, as far as it can be read without torch."""

from hashlib import blake2b, file_digest
from pathlib import Path

from evoemo.documents import MB, load, parse_json, read_text
from evoemo.errors import InputError
from evoemo.settings import Stored

CONFIG = "adapter_config.json"
WEIGHTS = "adapter_model.safetensors"
ORIGIN = "evoemo.json"


class AdapterOrigin(Stored):
    """Kept beside an adapter that `evoemo train` made."""

    trained_on: tuple[str, ...] = ()  # the ids of listings, with those of the adapter that it started from


def trained_on(folder: Path) -> tuple[str, ...]:
    path = folder / ORIGIN
    return load(path, AdapterOrigin, "Restore it from a backup.").trained_on if path.exists() else ()


def base_model(folder: Path) -> str:
    """The model that it adapts. An adapter that PEFT would unpickle, or import a module for, is refused."""
    config = parse_json(read_text(folder / CONFIG, MB), str(folder / CONFIG))
    if not isinstance(config, dict) or config.get("peft_type") != "LORA" or config.get("megatron_config"):
        raise InputError(f"{folder} is not a plain LoRA adapter. Merge it into its model, and name that folder.")
    if not (folder / WEIGHTS).is_file():
        raise InputError(f"{folder} has no {WEIGHTS}. Pickled weights are never read, so save it as safetensors.")
    if not isinstance(base := config.get("base_model_name_or_path"), str) or Path(base, CONFIG).exists():
        raise InputError(f"{folder / CONFIG} names no whole model as base_model_name_or_path. Correct it.")
    return base


def digest(folder: Path) -> str:
    base_model(folder)
    hashed = blake2b(digest_size=6)
    for name in (CONFIG, WEIGHTS):
        with (folder / name).open("rb") as file:
            hashed.update(file_digest(file, "sha256").digest())
    return hashed.hexdigest()
