"""Llama's layers in fewer operations than transformers takes. Each one has a fixed cost, which small batches feel."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import rms_norm

from evoemo.models.local.attention import Batch, attend

KINDS = ("llama", "smollm3")


def fuse(layer: Any, config: Any) -> Any:
    """A layer of any other kind of model is left as it is."""
    return FusedLayer(layer, config.num_attention_heads) if config.model_type in KINDS else layer


def _joined(*parts: nn.Linear) -> nn.Linear:
    whole = nn.Linear(parts[0].in_features, sum(part.out_features for part in parts), bias=False, device="meta")
    whole.weight = nn.Parameter(torch.cat([part.weight.detach() for part in parts]))
    if parts[0].bias is not None:
        whole.bias = nn.Parameter(torch.cat([part.bias.detach() for part in parts]))
    return whole


class FusedLayer(nn.Module):
    signs: Tensor  # of the two halves of a head, as they are rotated

    def __init__(self, layer: Any, heads: int) -> None:
        super().__init__()
        attention, mlp = layer.self_attn, layer.mlp
        self.layer_idx, self._scaling = attention.layer_idx, attention.scaling
        self._size, self._heads = attention.head_dim, heads
        self._rotates = getattr(attention, "use_rope", True)  # every fourth of SmolLM3's layers does not
        self._key_heads = attention.k_proj.out_features // self._size
        self.qkv, self.out = _joined(attention.q_proj, attention.k_proj, attention.v_proj), attention.o_proj
        self.gate_and_up, self.down, self._activate = (
            _joined(mlp.gate_proj, mlp.up_proj),
            mlp.down_proj,
            mlp.act_fn.forward,
        )
        self.first_norm, self.second_norm = layer.input_layernorm, layer.post_attention_layernorm
        signs = torch.tensor([-1, 1], dtype=torch.int8, device=self.qkv.weight.device)
        self.register_buffer("signs", signs.repeat_interleave(self._size // 2))

    def forward(self, states: Tensor, *, position_embeddings: tuple[Tensor, Tensor], packed: Batch, **_: Any) -> Tensor:
        cos, sin = position_embeddings
        heads = self.qkv(_normed(states, self.first_norm)).unflatten(2, (-1, self._size)).transpose(1, 2)
        turned, value = heads[:, : -self._key_heads], heads[:, -self._key_heads :]
        if self._rotates:
            turned = (turned * cos).addcmul_(turned.roll(self._size // 2, -1), sin * self.signs)
        query, key = turned[:, : self._heads], turned[:, self._heads :]
        answer = attend(self, query, key, value, scaling=self._scaling, packed=packed)[0]
        states = self.out(answer.flatten(2)).add_(states)
        gate, up = self.gate_and_up(_normed(states, self.second_norm)).chunk(2, -1)
        result: Tensor = self.down(self._activate(gate).mul_(up)).add_(states)
        return result


def _normed(states: Tensor, norm: Any) -> Tensor:
    return rms_norm(states, norm.weight.shape, norm.weight, norm.variance_epsilon)
