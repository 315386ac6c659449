"""What a run learned of each state: whom it moves, and what it earns."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evoemo.domain import Terms
from evoemo.policy import OTHER, Role, colours_of
from evoemo.policy.states import state_noun
from evoemo.results.document import Block, Plot, Section, Table, Text, sentences
from evoemo.results.plotting import draw_intervals, grid_scale, label_grid, mark_zero, new_figure
from evoemo.results.policies import WHEN
from evoemo.search.effects.moves import LATER, BySide, MoveEffects
from evoemo.search.effects.rewards import Effect, Effects
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_number, format_span
from evoemo.text import join_names, with_article
from evoemo.workflows.evolve.reader import RunReader

MOST_NAMED = 4
UNITS = {1000: "thousandths", 1: "whole units", 0.001: "thousands"}  # a grid's figures take the first that fits
MOVE_LABELS = {"concede": "concedes", "hold": "holds", "accept": "accepts", "walk": "walks", LATER: "concedes later"}
_MORE = {"concede": "concedes {}", LATER: "later concedes {}"}


def effect_sections(run: RunReader) -> Iterator[Section]:
    noun, states = run.terms.state, run.experiment.state_names
    if found := run.learned.moves:
        plot = Plot(
            "moves",
            f"Each {noun}'s effect on each side's moves, as in the tables below",
            partial(_moves, run, found),
            True,
        )
        details: list[Block] = [plot, *_move_tables(run, found), Text(_moves_note(found, noun), style="note")]
        yield Section(
            "What moves whom",
            Text(describe_moves(found, run.experiment.lead, run.terms)),
            Section(f"Each {noun}'s effect on each move", *details * bool(found.other or found.own), folded=True),
            name="moves",
        )
    if learned := run.learned.effects:
        note = (
            f"An effect is the reward gained by showing {with_article(noun)} for one turn, estimated from "
            f"{learned.negotiations:,} training negotiations, with a 95% credible interval."
        )
        caption = f"{run.describe_sides()} {note} Boxed cells are clear; the rest may be noise."
        reacts = run.experiment.search.reactive
        effects = Plot(
            "effects", f"Each {noun}'s and transition's effect", partial(effects_figure, learned, caption, states), True
        )
        reactions = Plot(
            "reactions", f"What each cue adds to each {noun}'s effect", partial(_reactions, learned, caption, states)
        )
        yield Section(
            "What the search learned",
            sentences(
                _clear_effects("transitions", learned.transitions, noun),
                _clear_effects("reactions to cues", learned.reactions, noun, WHEN) * reacts,
            ),
            _seller_table(learned, states, run.terms),
            Section(
                f"What each {noun} and transition earns",
                *(effects, effect_table(learned, noun), reactions if reacts else None, Text(note, style="note")),
                folded=True,
            ),
            name="learned",
        )


def _move_sides(run: RunReader, found: MoveEffects) -> dict[str, BySide]:
    side, role = run.terms.side, run.experiment.lead
    return {f"The {side(OTHER[role])}'s next move": found.other, f"The {side(role)}'s own move": found.own}


def _move_tables(run: RunReader, found: MoveEffects) -> Iterator[Table]:
    noun, own = run.terms.state, run.terms.side(run.experiment.lead)
    other = f"The {run.terms.side(OTHER[run.experiment.lead])}'s next move"
    each = {f"{other}, with “{name}”": side for name, side in found.by_seller.items()}
    for title, side in (_move_sides(run, found) | each).items():
        cells = [{one.emotion: _points(one) for one in effects} for effects in side.values()]
        rows = [(state, *(column.get(state, "n/a") for column in cells)) for state in run.experiment.state_names]
        if side:
            yield Table(
                f"{title}, by the {own}'s {noun}, in percentage points", (noun, *map(MOVE_LABELS.get, side, side)), rows
            )


def _points(one: Effect) -> str:
    return f"{'*' * one.clear}{100 * one.effect:+z.1f} ±{100 * (one.high - one.effect):.1f}"


def describe_moves(found: MoveEffects, role: Role, terms: Terms) -> str:
    """The clear effects on each side, the surest first. Where sellers differ, an average can hide theirs."""
    if not found.other and not found.own:
        return "There were too few negotiations, or too few differences between them, to say what moves either side."
    other, own = terms.side(OTHER[role]), f"{terms.side(role)} itself"
    each = [
        f"With “{name}”, the {other} {moves}."
        for name, side in found.by_seller.items()
        if (moves := _clear_moves(side, "after"))
    ]
    scope = " on average" * bool(found.by_seller)
    said = [
        f"The {who} {moves}{end}." if moves else f"No {terms.state} clearly moves the {who}{end}."
        for who, moves, end in (
            (other, _clear_moves(found.other, "after"), scope),
            (own, _clear_moves(found.own, "with"), ""),
        )
    ]
    more = f"{len(each) - MOST_NAMED} more have clear effects of their own." * (len(each) > MOST_NAMED)
    return " ".join(filter(None, [*each[:MOST_NAMED], more, *said]))


def _clear_moves(side: BySide, link: str) -> str:
    clear = [(move, one) for move, effects in side.items() for one in effects if one.clear]
    clear.sort(key=lambda pair: (pair[1].high - pair[1].low) / abs(pair[1].effect))
    named = [
        _MORE.get(move, f"{MOVE_LABELS[move]} {{}} often").format("more" if one.effect > 0 else "less")
        + f" {link} {one.emotion}"
        for move, one in clear[:MOST_NAMED]
    ]
    return join_names(named) + f", among {len(clear)} clear effects" * (len(clear) > MOST_NAMED) if clear else ""


def _seller_table(learned: Effects, states: Sequence[str], terms: Terms) -> Table | None:
    per = _unit_for([one for effects in learned.by_seller.values() for one in effects])

    def cell(one: Effect) -> str:
        return f"{'*' * one.clear}{round(per * one.effect):+d} ±{per * (one.high - one.effect):.0f}"

    cells = {name: {one.emotion: cell(one) for one in effects} for name, effects in learned.by_seller.items()}
    title = f"What each {terms.state} earns against each {terms.seller}, in {UNITS[per]}. * marks a clear effect"
    return (
        Table(title, (terms.seller, *states), [(name, *map(own.get, states)) for name, own in cells.items()])
        if cells
        else None
    )


def _moves_note(found: MoveEffects, noun: str) -> str:
    return (
        f"Each figure sets {with_article(noun)} against a random one, at equal offers, in {found.negotiations:,} "
        "training negotiations. A concession is a share of the room left to that side's limit. Intervals are 95% ones, "
        "and * marks an effect that stays clear after correcting for how many there are."
    )


def effect_table(learned: Effects, noun: str) -> Table:
    def alike(name: str) -> str:
        others = learned.alike[name]
        return "any other" if len(others) == len(learned.alike) - 1 else ", ".join(others) or "none"

    rows = [(one.emotion, *_figures(one), alike(one.emotion)) for one in learned.emotions]
    return Table("", (noun, "effect", "95% interval", "can't be told from"), rows)


def _figures(one: Effect) -> tuple[str, str]:
    return format_number(one.effect, "+z.3f"), format_span(one.low, one.high, "+z.3f")


def _clear_effects(kind: str, cells: Sequence[Effect], noun: str, when: Mapping[str, str] | None = None) -> str:
    """Those that stand out, the largest first."""
    if not (clear := sorted((one for one in cells if one.clear), key=lambda one: -abs(one.effect))):
        return f"The data can't tell any of the {len(cells)} {kind} from no effect."
    named = [
        f"{one.emotion} {when[one.given or ''] if when else f'after {one.given}'} ({', '.join(_figures(one))})"
        for one in clear[:MOST_NAMED]
    ]
    among = ", among them" if len(clear) > MOST_NAMED else ":"
    return (
        f"{len(clear)} of the {len(cells)} {kind} clearly add to {with_article(noun)}'s own effect or take from "
        f"it{among} {join_names(named)}. The data can't tell the other {len(cells) - len(clear)} from no effect."
    )


def _moves(run: RunReader, found: MoveEffects) -> Figure:
    states, sides = run.experiment.state_names, _move_sides(run, found)
    figure = new_figure(f"{run.describe_sides()} {_moves_note(found, run.terms.state)}", (10, 6 * grid_scale(states)))
    colours = colours_of(states)
    moves = {move: label for move, label in MOVE_LABELS.items() if move in found.other | found.own}
    panels = figure.subplots(len(sides), len(moves), sharex="col", sharey=True, squeeze=False)
    for row, (title, side) in zip(panels, sides.items(), strict=True):
        for axes, (move, label) in zip(row, moves.items(), strict=True):
            known = {e.emotion: Interval(100 * e.effect, 100 * e.low, 100 * e.high) for e in side.get(move, ())}
            draw_intervals(axes, [(state, known.get(state, Interval(None)), colours[state]) for state in states])
            for one in (one for one in side.get(move, ()) if one.clear):
                axes.text(100 * one.effect, states.index(one.emotion), "*", ha="center", va="bottom")
            mark_zero(axes)
            axes.set(title=label)
        row[0].set_ylabel(title)
    for axes in panels[-1]:
        axes.set_xlabel("percentage points")
    return figure


def effects_figure(learned: Effects, caption: str, states: Sequence[str]) -> Figure:
    scale, colours, noun = grid_scale(states), colours_of(states), state_noun(states)
    figure = new_figure(caption, (10 * scale, 5 * scale))
    axes, grid = figure.subplots(1, 2, width_ratios=[0.7, 1])
    draw_intervals(axes, [(e.emotion, Interval(e.effect, e.low, e.high), colours[e.emotion]) for e in learned.emotions])
    mark_zero(axes)
    axes.set(title=f"Each {noun}", xlabel=f"reward, against a random {noun}")
    _grid(grid, learned.transitions, f"Extra reward after {with_article(noun)}", f"{noun} before")
    return figure


def _reactions(learned: Effects, caption: str, states: Sequence[str]) -> Figure:
    figure = new_figure(caption, (7 * grid_scale(states), 5.2))
    _grid(figure.subplots(), learned.reactions, "Extra reward with a cue", "cue")
    return figure


def _unit_for(cells: Sequence[Effect]) -> float:
    return next((per for per in UNITS if all(per * max(-one.low, one.high) < 3000 for one in cells)), min(UNITS))


def _grid(axes: Axes, cells: Sequence[Effect], title: str, rows: str) -> None:
    states = [*dict.fromkeys(one.emotion for one in cells)]
    per = _unit_for(cells)
    values = per * np.array([one.effect for one in cells]).reshape(-1, len(states))
    reach = 1.6 * per * max(1e-6, *(max(-one.low, one.high) for one in cells))
    axes.imshow(values, cmap="PuOr_r", vmin=-reach, vmax=reach, aspect="auto")
    texts = ((f"{round(per * one.effect):+d}\n±{per * (one.high - one.effect):.0f}", one.clear) for one in cells)
    label_grid(axes, [one.given or "" for one in cells[:: len(states)]], states, texts)
    axes.set(title=f"{title}, in {UNITS[per]}", xlabel=f"{state_noun(states)} shown", ylabel=rows)
