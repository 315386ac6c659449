"""Results by mode, and every turn for a spreadsheet."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from evoemo.domain import Terms
from evoemo.results.document import Table
from evoemo.spreadsheets import csv_lines
from evoemo.stats.intervals import Scale, bounded_mean
from evoemo.stats.notation import format_interval
from evoemo.workflows.assist.chat import emotion_shown
from evoemo.workflows.assist.registry import KINDS, replay
from evoemo.workflows.assist.session import Kind, Mode, Session, words_of
from evoemo.workflows.assist.study import code_key, first_spellings

COLUMNS = (
    *("participant", "id", "started", "kind", "title", "policy", "helper", "opponent", "turn"),
    *("assigned_mode", "used_mode", "emotion", "proposal", "proposal_message", "reason", "flags", "vetoed"),
    *("sent", "sent_message", "uptake", "ending", "result", "format"),
    *("shown_emotion", "seller_opening", "seller_move", "seller_message", "undone"),
)
CSV_FORMAT = 1  # columns are only ever added, at the end


def _counted(sessions: Iterable[Session]) -> list[Session]:
    played = (one for one in sessions if not KINDS[one.kind].unattended)
    return [one for one in played if one.turns or replay(one).waiting == "nobody"]


def main_mode(session: Session) -> Mode:
    """The Coach speaks only when it is asked, so the turns without it don't count against it."""
    counts = Counter(turn.mode for turn in session.turns)
    if counts["coach"]:
        del counts["none"]
    return max(counts, key=counts.__getitem__, default="none")


def _results(title: str, finished: Iterable[tuple[Mode, Session, float]]) -> Table:
    results: dict[tuple[Kind, str, str, Mode], list[float]] = defaultdict(list)
    for mode, one, result in finished:
        domain = "" if one.domain.is_marketplace else f" ({one.domain.name})"
        results[one.kind, domain, one.opponent, mode].append(result)
    rows = [
        (mode, _mean(values, KINDS[kind].result_scale), str(len(values)), kind + domain, opponent)
        for (kind, domain, opponent, mode), values in sorted(results.items())
    ]
    return Table(title, ("mode", "mean result (95% interval)", "finished", "kind", "against"), rows)


def summarise_sessions(sessions: Iterable[Session]) -> list[Table]:
    counted, taken = _counted(sessions), []
    uptakes: dict[Mode, Counter[str | None]] = defaultdict(Counter)
    for turn in (turn for one in counted for turn in one.turns):
        uptakes[turn.mode][turn.uptake] += 1
    for mode, counts in sorted(uptakes.items()):
        shares = (f"{count / counts.total():.0%} {how}" for how, count in counts.most_common() if how)
        taken.append((mode, str(counts.total()), ", ".join(shares)))
    finished = [(one, result) for one in counted if (result := replay(one).result) is not None]
    assigned = ((one.assigned, one, result) for one, result in finished if one.assigned)
    return [
        _results("Results by mode", ((main_mode(one), one, result) for one, result in finished)),
        *([_results("Results by assigned mode", assigned)] if any(one.assigned for one in counted) else []),
        Table("What became of the help", ("mode", "turns", "advice, or the coached draft, was"), taken),
    ]


def summary_note(terms: Terms) -> str:
    return (
        f"A negotiation's result is how far its deal is {terms.discount}, with no deal as 0. A chip game's is the "
        "scaled surplus. Each counts under the mode of most of its turns, and once the Coach was asked, turns without "
        "help are left out of that. People choose their mode, so only a difference between assigned modes is the "
        "mode's doing. Edited advice kept its terms and changed its words. Overridden advice changed its terms."
    )


def _mean(values: list[float], scale: Scale) -> str:
    mean = bounded_mean(([value] for value in values), scale)
    return f"{mean.value:z.0%}" if mean.low is None else format_interval(mean, "z.0%")


def turns_csv(sessions: Iterable[Session]) -> Iterator[bytes]:
    codes = first_spellings(sessions := [*sessions])
    rows = (row for one in _counted(sessions) for row in _rows(one, codes[code_key(one.participant)]))
    return csv_lines(COLUMNS, rows)


def _rows(one: Session, participant: str) -> Iterator[tuple[object, ...]]:
    game, steps = replay(one), [*(turn.step for turn in one.turns), len(one.acts)]
    opening = [f"{words_of(act)} ({game.describe(act)})".strip() for act in one.acts[: steps[0]]]
    about = (participant, one.id, one.started, one.kind, game.title, one.policy_name, one.helper, one.opponent)
    ending = (game.ending, game.result, CSV_FORMAT)
    if not one.turns:  # it ended before the person's first move
        only_theirs = ("", " | ".join(opening), "", "", one.undone)
        yield *about, 0, one.assigned, "none", *[""] * 9, *ending, *only_theirs
    for number, turn in enumerate(one.turns, 1):
        offered = ("",) * 4
        for given in turn.help[-1:]:
            offered = (game.describe(given.act), words_of(given.act), given.words, " ".join(given.flags))
        modes, vetoed = (one.assigned, turn.mode, turn.emotion), int(any(each.vetoed for each in turn.help))
        sent = (game.describe(turn.sent), words_of(turn.sent), turn.uptake)
        answers = one.acts[turn.step + 1 : steps[number]]
        heard = (opening if number == 1 else (), map(game.describe, answers), filter(None, map(words_of, answers)))
        added = (emotion_shown(turn, one), *(" | ".join(parts) for parts in heard), one.undone)
        yield *about, number, *modes, *offered, vetoed, *sent, *ending, *added
