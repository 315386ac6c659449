"""Taking a model's reasoning out of what it wrote."""

import re

from evoemo.text import printable

_NAMES = r"(?:seed:|mm:|ant)?think(?:ing)?|reasoning|thoughts?|reflection|scratchpad|analysis|inner[_ ]monologue"
_OPENS = (
    rf"<\s?(?:{_NAMES})(?:\s[^<>]{{0,80}})?>|\[(?:think|thinking|thought|reasoning)\]|◁think▷"
    r"|<\|(?:begin_of_thought|start_thinking|think|inner_prefix)\|>|<\|channel\|?>(?:analysis|thought)"
    r"|\Aanalysis(?=(?s:.*)assistantfinal)|\A\s*here is my thought process:"
)
_CLOSES = (
    rf"<\s?/\s?(?:{_NAMES})\s?>|\[/(?:think|thinking|thought|reasoning)\]|◁/think▷"
    r"|<\|(?:end_of_thought|end_thinking|/think|inner_suffix)\|>|<\|channel\|>final|<channel\|>|assistantfinal"
)
_MARKER = re.compile(rf"(?P<opens>{_OPENS})|{_CLOSES}|(?P<answer>here is my response:)", re.IGNORECASE)
_FENCED = re.compile(r"```(?:think|thinking|thought|reasoning)\b.*?(?:```|\Z)", re.IGNORECASE | re.DOTALL)
_WRAPPER = re.compile(r"<\|start\|>assistant|<\|\w{1,30}\|>|</?answer>", re.IGNORECASE)


def strip_reasoning(text: str) -> str:
    """The text without its reasoning, whose opening or closing marker may be missing."""
    text = _FENCED.sub("", printable(text))
    kept: list[str] = []
    depth, end = 0, 0
    for marker in _MARKER.finditer(text):
        if marker.lastgroup == "answer" and not depth:
            continue
        if marker["opens"]:
            kept += [] if depth else [text[end : marker.start()]]
            depth += 1
        elif depth:
            depth -= 1
        else:
            kept.clear()  # the chat template opened the block
        end = marker.end()
    answer = "".join(kept) + ("" if depth else text[end:])
    return printable(_WRAPPER.sub("", answer)).strip()
