"""Linear layers in 8-bit integers, for x86 processors.

Plain dynamic quantization ruins small models, whose activations have a few huge entries. So each
token is scaled on its own, after a Hadamard rotation has spread those entries over their neighbours.
The weights are rotated too, which leaves the product unchanged.
"""

import warnings

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

BLOCK = 64
ROTATION = torch.from_numpy(hadamard(BLOCK)).float() / BLOCK**0.5
ROWS_AT_ONCE = 512  # of a weight, while it is in float32
USUAL_TOKENS = 64


def available() -> bool:
    return "fbgemm" in torch.backends.quantized.supported_engines


def has_vnni() -> bool:
    return bool(torch.cpu._is_vnni_supported())


def quantize(network: nn.Module) -> None:
    """All else computes in float32. An embedding is only looked up, so it stays as small as it was stored."""
    kind, inputs = linear_kind(), RotatedInputs()
    for module in list(network.modules()):
        for name, child in module.named_children():
            if isinstance(child, nn.Linear) and child.in_features % BLOCK == 0:
                setattr(module, name, kind(child.weight, child.bias, inputs))
    for module in network.modules():
        if isinstance(module, nn.Embedding):
            module.register_forward_hook(lambda _module, _tokens, rows: rows.float())
            continue
        for name, weight in module.named_parameters(recurse=False):
            setattr(module, name, nn.Parameter(weight.float(), requires_grad=False))


def _rotated(rows: Tensor, peak: int) -> tuple[Tensor, Tensor]:
    # With oneDNN, since MKL takes several times as long for this on AMD's processors.
    blocks = torch.ops.mkldnn._linear_pointwise(rows.reshape(-1, BLOCK), ROTATION, None, "none", [], "")
    rotated = blocks.view(rows.shape)
    scale = torch.maximum(rotated.amax(-1, keepdim=True), -rotated.amin(-1, keepdim=True))
    return rotated.div_(scale.clamp_(min=1e-12).div_(peak)), scale


def _quantized(weight: Tensor) -> tuple[Tensor, Tensor]:
    """With the scale of each row."""
    whole, scales = torch.empty(weight.shape, dtype=torch.int8), torch.empty(len(weight))
    for start in range(0, len(weight), ROWS_AT_ONCE):
        part = slice(start, start + ROWS_AT_ONCE)
        rotated, scale = _rotated(weight[part].detach().float(), 127)
        whole[part], scales[part] = rotated.round_(), scale[:, 0]
    return whole, scales


class RotatedInputs:
    """Remembers the last input, since a layer's query, key and value projections all take the same one."""

    last: tuple[Tensor, tuple[Tensor, Tensor]] | None = None


class Int8Linear(nn.Module):
    """With FBGEMM, which is the quicker one on AVX2."""

    peak = 63  # activations get 7 bits: with 8, the 16-bit sums of AVX2's multiply instruction overflow

    def __init__(self, weight: Tensor, bias: Tensor | None, inputs: RotatedInputs) -> None:
        super().__init__()
        self.inputs, self.bias = inputs, bias
        self._pack(*_quantized(weight))

    def forward(self, rows: Tensor) -> Tensor:
        if not (last := self.inputs.last) or last[0] is not rows:
            last = self.inputs.last = rows, self._prepare(rows)
        rotated, scale = last[1]
        product = self._multiply(rotated).mul_(scale)
        return product if self.bias is None else product + self.bias

    def _pack(self, weight: Tensor, scales: Tensor) -> None:
        with warnings.catch_warnings(action="ignore"):
            zeros = torch.zeros(len(scales), dtype=torch.long)
            quantized = torch._make_per_channel_quantized_tensor(weight, scales.double(), zeros, 0)
            self._packed = torch.ops.quantized.linear_prepack(quantized, None)

    def _prepare(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        return _rotated(rows, self.peak)

    def _multiply(self, rotated: Tensor) -> Tensor:
        multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
        product: Tensor = multiply(rotated, 1.0, self.peak + 1, self._packed)
        return product


class VnniLinear(Int8Linear):
    """With oneDNN. It is quick only for unsigned inputs without a zero point, so the bias takes their shift back."""

    peak = 127

    def _pack(self, weight: Tensor, scales: Tensor) -> None:
        packed = torch.ops.onednn.qlinear_prepack(weight, [USUAL_TOKENS, weight.shape[1]])
        sums = torch.cat([part.sum(1, dtype=torch.int32) for part in weight.split(ROWS_AT_ONCE)])
        self._packed = packed, scales, torch.zeros(len(scales), dtype=torch.long), -(self.peak + 1) * scales * sums

    def _prepare(self, rows: Tensor) -> tuple[Tensor, Tensor]:
        rotated, scale = _rotated(rows, self.peak)
        return rotated.add_(self.peak + 1.5).int().byte(), scale  # the half makes the cast round

    def _multiply(self, rotated: Tensor) -> Tensor:
        multiply = torch.ops.onednn.qlinear_pointwise
        product: Tensor = multiply(rotated, 1.0, 0, *self._packed, 1.0, 0, torch.float32, "none", [], "")
        return product


def linear_kind() -> type[Int8Linear]:
    return VnniLinear if has_vnni() else Int8Linear
