"""Linear layers in bfloat16 on a processor, with weights that are laid out for oneDNN once and not on every call."""

import torch
from torch import Tensor, nn

USUAL_ROWS = 64


def available() -> bool:
    return bool(torch.cpu._is_avx512_bf16_supported() and torch.backends.mkldnn.is_available())


def pack(network: nn.Module) -> None:
    for module in list(network.modules()):
        for name, child in module.named_children():
            if type(child) is nn.Linear:
                setattr(module, name, PackedLinear(child))


class PackedLinear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.packed = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach(), USUAL_ROWS)
        self.bias = layer.bias

    def forward(self, rows: Tensor) -> Tensor:
        product: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self.packed, self.bias, "none", [], "")
        return product
