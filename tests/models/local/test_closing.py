"""A tensor that outlives `close` may be freed by a daemon thread as Python exits, which aborts the process."""

import gc
import time

import pytest
import torch

from evoemo.errors import Stopped
from evoemo.models.backends.registry import backend_of
from evoemo.models.calls import Request
from evoemo.models.settings import ModelSettings

pytestmark = pytest.mark.model


def tensors():
    gc.collect()
    return {id(one) for one in gc.get_objects() if issubclass(type(one), torch.Tensor)}


@pytest.mark.parametrize(
    ("name", "task"),
    [("HuggingFaceTB/SmolLM2-135M-Instruct", "chat"), ("sentence-transformers/all-MiniLM-L6-v2", "embedding")],
)
def test_a_closed_model_holds_no_tensor(name, task):
    settings, request = ModelSettings(model=f"local/{name}"), Request((("user", "Hello"),), max_tokens=2)
    model = backend_of(settings).open("buyer", 60, embedding=task == "embedding")
    model.complete(request)
    model.close()
    model.close()
    with pytest.raises(Stopped):
        model.complete(request)
    time.sleep(1)  # for an encoder's own thread
    held = tensors()
    del model
    assert not held - tensors()
