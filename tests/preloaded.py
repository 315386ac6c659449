"""What `processes` imports once, for all commands."""

import gc

import scipy.optimize  # noqa: F401

from evoemo.cli import honesty, person, reading, running  # noqa: F401
from evoemo.models.backends import hosted
from evoemo.reports import html_report  # noqa: F401

hosted._litellm()
gc.freeze()
