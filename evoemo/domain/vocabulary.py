"""Our sentences are written once, in the marketplace's words. A vocabulary puts another domain's in their place."""

import re
from collections.abc import Mapping

# Someone's quoted words, the key of a reply, and a model's own price.
_KEPT = r'“.*”|"price"|price unknown'
_APOSTROPHE = "(?:'|&#39;)"


class Vocabulary:
    def __init__(self, words: Mapping[str, str]) -> None:
        self.words = {ours.lower(): theirs for ours, theirs in words.items()}
        phrases = (r"\s+".join(map(re.escape, ours.split())) for ours in sorted(self.words, key=len, reverse=True))
        either = "|".join(phrases).replace("'", _APOSTROPHE)
        # A word that is part of a name, such as seller.model or openai/seller, stays.
        word = rf"(?<![\w/.=-])(?P<word>{either})(?![\w/=-]|\.\w)"
        self._pattern = re.compile(rf"{_KEPT}|(?P<article>\ban? )?{word}", re.IGNORECASE)

    def __call__(self, text: str) -> str:
        return self._pattern.sub(self._replace, text) if self.words else text

    def _replace(self, found: re.Match[str]) -> str:
        said = found["word"] or ""
        ours = " ".join(re.sub(_APOSTROPHE, "'", said).lower().split())
        if (theirs := self.words.get(ours, ours)).lower() == ours:
            return found[0]
        article = found["article"] and found["article"][0] + "n" * (theirs[0].lower() in "aeio") + " "
        return (article or "") + (theirs[0].upper() + theirs[1:] if said[0].isupper() else theirs)
