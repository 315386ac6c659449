"""What `processes` imports once, for all commands."""

import gc
import threading
from unittest.mock import patch

import openai.resources  # noqa: F401
import scipy.optimize  # noqa: F401
import uvicorn  # noqa: F401

from evoemo.cli import honesty, live, person, reading, running, trust  # noqa: F401
from evoemo.models.hosted.catalogue import import_litellm
from evoemo.web import app, live_api  # noqa: F401
from evoemo.workflows.evolve.sections import outline  # noqa: F401
from tests.shortcuts import take_shortcuts

take_shortcuts()
litellm = import_litellm()
# litellm logs a call in a thread, which imports too. A process forked then would inherit a lock that nobody releases.
with patch("litellm.litellm_core_utils.thread_pool_executor.executor.submit", lambda work, *given: work(*given)):
    litellm.completion("openai/none", [{"role": "user", "content": ""}], mock_response="It imports more on a call.")
assert threading.active_count() == 1
gc.freeze()
