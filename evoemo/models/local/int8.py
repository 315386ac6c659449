"""Linear layers in 8-bit integers, for x86 processors without bfloat16 arithmetic.

Plain dynamic quantization ruins small models, whose activations have a few huge entries. So each
token is scaled on its own, after a Hadamard rotation has spread those entries over their neighbours.
The weights are rotated too, which leaves the product unchanged.
"""

import warnings

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

BLOCK = 64
# Activations get 7 bits: with 8, the 16-bit sums of AVX2's multiply instruction overflow.
PEAK = 63
ROTATION = torch.from_numpy(hadamard(BLOCK)).float() / BLOCK**0.5


def available() -> bool:
    return "fbgemm" in torch.backends.quantized.supported_engines


def quantize(network: nn.Module) -> None:
    inputs = RotatedInputs()
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear) and child.in_features % BLOCK == 0:
                setattr(module, name, Int8Linear(child.weight, child.bias, inputs))
    network.float()


def _rotated(rows: Tensor, peak: int) -> tuple[Tensor, Tensor]:
    rotated = (rows.reshape(-1, BLOCK) @ ROTATION).view(rows.shape)
    scale = rotated.abs().amax(-1, keepdim=True).clamp_(min=1e-12).div_(peak)
    return rotated.div_(scale), scale


class RotatedInputs:
    """Remembers the last input, since a layer's query, key and value projections all take the same one."""

    _last: tuple[Tensor, tuple[Tensor, Tensor]] | None = None

    def rotated(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        if self._last is None or self._last[0] is not rows:
            self._last = (rows, _rotated(rows, PEAK))
        return self._last[1]


class Int8Linear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None, inputs: RotatedInputs) -> None:
        super().__init__()
        self.inputs = inputs
        self.bias = bias
        weight, scale = _rotated(weight.detach().float(), 127)
        with warnings.catch_warnings(action="ignore"):
            quantized = torch._make_per_channel_quantized_tensor(
                weight.round_().to(torch.int8), scale[:, 0].double(), torch.zeros(len(scale), dtype=torch.long), 0
            )
            self.packed = torch.ops.quantized.linear_prepack(quantized, None)

    def forward(self, rows: Tensor) -> Tensor:
        rotated, scale = self.inputs.rotated(rows)
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        product: Tensor = multiply(rotated, 1.0, PEAK + 1, self.packed).mul_(scale)
        return product if self.bias is None else product + self.bias
