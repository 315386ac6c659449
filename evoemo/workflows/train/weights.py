"""The adapter that is being trained, with its optimizer. Both are stored as safetensors, which can't run code."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from peft import LoraConfig, PeftModel, get_peft_model
from safetensors import SafetensorError
from safetensors.torch import load_file, save_file

from evoemo.errors import InputError, Stopped
from evoemo.models.local import int8
from evoemo.models.local.chat_tokens import ChatTokenizer
from evoemo.models.local.network import fastest_device, fastest_precision
from evoemo.models.local.weights import load_chat_model
from evoemo.workflows.train.folder import OPTIMIZER
from evoemo.workflows.train.processor import quantize_frozen


class TrainableAdapter:
    def __init__(self, name: str, precision: str, rank: int, seed: int) -> None:
        """`name` is an adapter to go on with, or a model to give a new one."""
        self.device = fastest_device()
        precision = fastest_precision(training=True) if precision == "auto" else precision
        self.bfloat16 = precision == "bfloat16"
        dtype = torch.bfloat16 if self.bfloat16 else torch.float32
        attention = "eager" if self.device == "cpu" else "sdpa"  # the quicker of the two, for texts this short
        self.tokenizer, network = load_chat_model(name, dtype, attention, trainable=True)
        if not isinstance(network, PeftModel):
            torch.manual_seed(seed)
            lora = LoraConfig(task_type="CAUSAL_LM", r=rank, lora_alpha=2 * rank, target_modules="all-linear")
            network = get_peft_model(network, lora)
        config = network.peft_config["default"]
        if isinstance(config.target_modules, set):  # whose order would change the adapter's hash
            config.target_modules = sorted(config.target_modules)
        self.network: Any = network.to(self.device)
        self.decoder = network.get_base_model().base_model
        if precision == "int8" and self.device == "cpu" and int8.available():
            quantize_frozen(self.decoder)
        self.chat = ChatTokenizer(self.tokenizer)
        self._trained = [weight for weight in network.parameters() if weight.requires_grad]
        self.optimizer = torch.optim.AdamW(self._trained, weight_decay=0.0, fused=True)

    def load_optimizer(self, folder: Path) -> None:
        state: dict[int, dict[str, torch.Tensor]] = defaultdict(dict)
        try:
            for name, tensor in load_file(folder / OPTIMIZER).items():
                number, _, key = name.partition(".")
                state[int(number)][key] = tensor
            shapes = [{key: tensor.shape for key, tensor in state[number].items()} for number in range(len(state))]
            if shapes != [{"step": (), "exp_avg": one.shape, "exp_avg_sq": one.shape} for one in self._trained]:
                raise ValueError
        except (OSError, SafetensorError, ValueError):
            raise InputError(
                f"{folder / OPTIMIZER} is missing or damaged. Restore it, or start a new run from local/{folder}."
            ) from None
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": dict(state)})

    def save(self, folder: Path) -> None:
        if not all(weight.isfinite().all() for weight in self._trained):
            raise Stopped("Training diverged: a weight is no longer finite. Lower train.learning_rate.")
        state = self.optimizer.state_dict()["state"]
        tensors = {f"{number}.{key}": tensor for number, own in state.items() for key, tensor in own.items()}
        try:
            self.network.save_pretrained(folder, save_embedding_layers=False)
            if tensors:
                save_file(tensors, folder / OPTIMIZER)
        except SafetensorError as error:
            raise OSError(str(error)) from None
        (folder / "README.md").unlink(missing_ok=True)  # PEFT's blank model card
