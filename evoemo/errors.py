"""The ways in which work ends early."""


class InputError(ValueError):
    """Bad input. The message names the place, the cause and the way out."""


class Stopped(Exception):
    """The run cannot go on now, but can be resumed: a cap, an outage, a refused key."""


class Void(Exception):
    """One negotiation cannot go on. It is counted, and never scored."""
