"""Secrets: taken from the environment, and kept out of everything that we write."""

import os
import re
from collections.abc import Iterable
from urllib.parse import quote

from evoemo.errors import InputError
from evoemo.models.settings import NO_KEY, VARIABLE, ModelSettings

_SECRET_VARIABLE = re.compile(r"API_?KEY|ACCESS_KEY|SECRET|_TOKEN$|PASSWORD")
_KEY_SHAPE = re.compile(r"\b(?:sk-[\w*-]{16,}|AIza[\w-]{20,})")  # providers echo keys in part, too
SHORTEST = 8  # a placeholder such as "none" is no secret, and hiding it would garble replies


class Keys:
    def __init__(self, settings: ModelSettings, place: str, variables: Iterable[str] = ()) -> None:
        """`variables` names further secrets in the environment."""
        self._place = place
        self._secrets = {value for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)}
        variable = settings.api_key_env
        self.api_key = self._read(variable) if variable and variable != NO_KEY else None
        self.headers = {
            name: VARIABLE.sub(lambda match: self._read(match[1]), value) for name, value in settings.headers.items()
        }
        self.variables = {name: self._read(name) for name in variables}
        self._secrets |= {quote(value, safe="") for value in self.variables.values()}  # as an address has them
        self._hidden = sorted({s.strip() for s in self._secrets if len(s.strip()) >= SHORTEST}, key=len, reverse=True)

    def _read(self, variable: str) -> str:
        if not (value := os.environ.get(variable, "").strip()):
            raise InputError(f"{self._place} needs the environment variable {variable}. Run: export {variable}=…")
        self._secrets.add(value)
        return value

    def hide(self, text: str) -> str:
        for secret in self._hidden:
            text = text.replace(secret, "[hidden]")
        return _KEY_SHAPE.sub("[hidden]", text)
