"""The JSON schemas of replies, in the small part of the standard that every provider takes."""

from evoemo.models import Schema
from evoemo.negotiation import View

# Small models can repeat themselves without end, and a bound makes them go on to the move.
TEXT: Schema = {"type": "string", "maxLength": 600}
THOUGHT: Schema = {"type": "string", "maxLength": 1500}
NUMBER: Schema = {"type": "number"}
WHOLE: Schema = {"type": "integer"}
FLAG: Schema = {"type": "boolean"}


def record(**fields: Schema) -> Schema:
    """Strict servers demand that every field is required, and write them in this order."""
    return {"type": "object", "properties": fields, "required": [*fields], "additionalProperties": False}


def choice(*words: str) -> Schema:
    return {"type": "string", "enum": [*words]}


def terms(view: View) -> dict[str, Schema]:
    """The further fields that this market's replies have."""
    return ({"item": WHOLE} if view.items else {}) | ({"months": WHOLE} if view.regime == "installment" else {})
