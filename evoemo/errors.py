"""The ways in which work ends early, and the log of what doesn't end it."""

import logging

log = logging.getLogger("evoemo")


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the way out."""


class InvalidData(InputError):
    """It keeps its cause apart, for a caller that knows a better way out."""

    def __init__(self, cause: str, advice: str = "") -> None:
        super().__init__(f"{cause} {advice}".strip())
        self.cause = cause


class Stopped(Exception):
    """The run cannot go on now, but can be resumed: a cap, an outage, a refused key."""


class Void(Exception):
    """One negotiation cannot go on. It is counted, and never scored."""


class Declined(Void):
    """A model or a bot that answers other requests has refused this one."""

    def __init__(self, reason: str, words: str = "") -> None:
        super().__init__(reason)
        self.words = words
