"""What `processes` imports once, for all commands."""

import gc

import openai.resources  # noqa: F401
import scipy.optimize  # noqa: F401

from evoemo.cli import honesty, person, reading, running  # noqa: F401
from evoemo.models.backends import hosted
from evoemo.reports import html_report  # noqa: F401

hosted._litellm().completion(
    "openai/none", [{"role": "user", "content": ""}], mock_response="It imports more on a call."
)
gc.freeze()
