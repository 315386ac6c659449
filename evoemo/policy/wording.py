"""A text that a writer proposed in place of the run's own."""

from evoemo.settings import Settings


class Wording(Settings):
    id: str
    state: str  # whose instruction it is; empty for a system prompt
    text: str
    parent: str = ""  # the id of the wording that it was written from; empty for the run's own text


def wording_id(born: int, index: int) -> str:
    return f"w{born}-{index}"
