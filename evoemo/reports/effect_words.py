"""What a run learned of each emotion, in tables and plain sentences."""

from collections.abc import Sequence

from evoemo.policy import OTHER, Role
from evoemo.reports.policy_words import WHEN
from evoemo.search.effects import Effect, Effects
from evoemo.search.move_effects import LATER, BySide, MoveEffects
from evoemo.spreadsheets import Table
from evoemo.stats.notation import format_number, format_span
from evoemo.text import join_names

MOST_NAMED = 4
MOVE_LABELS = {"concede": "concedes", "hold": "holds", "accept": "accepts", "walk": "walks", LATER: "concedes later"}
_MORE = {"concede": "concedes {}", LATER: "later concedes {}"}


def move_sides(found: MoveEffects, role: Role) -> dict[str, BySide]:
    return {f"The {OTHER[role]}'s next move": found.other, f"The {role}'s own move": found.own}


def move_tables(found: MoveEffects, role: Role, states: Sequence[str]) -> list[Table]:
    tables = []
    for title, side in move_sides(found, role).items():
        cells = [{one.emotion: _points(one) for one in effects} for effects in side.values()]
        rows = [(state, *(column.get(state, "n/a") for column in cells)) for state in states]
        if side:
            header = ("emotion", *(MOVE_LABELS[move] for move in side))
            tables.append(Table(f"{title}, by the {role}'s emotion, in percentage points", header, rows))
    return tables


def _points(one: Effect) -> str:
    return f"{'*' * one.clear}{100 * one.effect:+z.1f} ±{100 * (one.high - one.effect):.1f}"


def describe_moves(found: MoveEffects, role: Role) -> str:
    """The clear effects on each side, the surest first."""
    if not found.other and not found.own:
        return "There were too few negotiations, or too few differences between them, to say what moves either side."
    sentences = []
    for side, who, link in ((found.other, OTHER[role], "after"), (found.own, f"{role} itself", "with")):
        clear = [(move, one) for move, effects in side.items() for one in effects if one.clear]
        clear.sort(key=lambda pair: (pair[1].high - pair[1].low) / abs(pair[1].effect))
        named = [
            _MORE.get(move, f"{MOVE_LABELS[move]} {{}} often").format("more" if one.effect > 0 else "less")
            + f" {link} {one.emotion}"
            for move, one in clear[:MOST_NAMED]
        ]
        rest = f", among {len(clear)} clear effects" * (len(clear) > MOST_NAMED)
        sentences.append(f"The {who} {join_names(named)}{rest}." if clear else f"No emotion clearly moves the {who}.")
    return " ".join(sentences)


def moves_note(found: MoveEffects) -> str:
    return (
        f"Each figure sets an emotion against a random one, at equal prices, in {found.negotiations:,} training "
        "negotiations. A concession is a share of the room left to that side's limit. Intervals are 95% ones, and * "
        "marks an effect that stays clear after correcting for how many there are."
    )


def effect_table(learned: Effects) -> Table:
    def alike(name: str) -> str:
        others = learned.alike[name]
        return "any other" if len(others) == len(learned.alike) - 1 else ", ".join(others) or "none"

    rows = [(one.emotion, *_figures(one), alike(one.emotion)) for one in learned.emotions]
    return Table("What each emotion earns", ("emotion", "effect", "95% interval", "can't be told from"), rows)


def _figures(one: Effect) -> tuple[str, str]:
    return format_number(one.effect, "+z.3f"), format_span(one.low, one.high, "+z.3f")


def clear_effects(learned: Effects) -> str:
    """The transitions and reactions that stand out, the largest first."""
    sentences = []
    for kind, cells, when in (("transitions", learned.transitions, {}), ("reactions to cues", learned.reactions, WHEN)):
        clear = sorted((one for one in cells if one.clear), key=lambda one: -abs(one.effect))
        named = [
            f"{one.emotion} {when.get(one.given or '', f'after {one.given}')} ({', '.join(_figures(one))})"
            for one in clear[:MOST_NAMED]
        ]
        rest = f"The data can't tell the other {len(cells) - len(clear)} from no effect."
        among = ", among them" if len(clear) > MOST_NAMED else ":"
        sentences.append(
            f"{len(clear)} of the {len(cells)} {kind} clearly add to an emotion's own effect or take from it{among} "
            f"{join_names(named)}. {rest}"
            if clear
            else f"The data can't tell any of the {len(cells)} {kind} from no effect."
        )
    return " ".join(sentences)


def effects_note(learned: Effects) -> str:
    return (
        f"An effect is the reward gained by showing an emotion for one turn, estimated from {learned.negotiations:,} "
        "training negotiations, with a 95% credible interval."
    )
