"""What `show` says first of a live study."""

from collections.abc import Iterator

from evoemo.policy.states import state_noun
from evoemo.results.document import Text, sentences
from evoemo.results.policies import outline_policy
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import format_span, format_value
from evoemo.stats.sequences import FEWEST
from evoemo.text import counted, join_names
from evoemo.workflows.live.reader import LiveReader
from evoemo.workflows.live.study import FALLEN_BACK
from evoemo.workflows.live.verdict import Standing

TURNS = 5  # that a policy is described for
_VERDICTS = {"better": "Better than", "worse": "Worse than", "unclear": "Not clearly different from"}


def study_lead(study: LiveReader) -> Iterator[Text]:
    standing, settings, noun = study.standing, study.settings, state_noun(study.settings.states)
    if study.status == "fallen back":
        lately = " It lost in its latest conversations, whatever it gained before." * (standing.verdict != "worse")
        yield Text(f"The study {FALLEN_BACK}.{lately}", style="alarm")
    yield Text(describe_verdict(standing) if standing.path else _why_none(study), style="verdict")
    if standing.path:
        yield sentences(
            "This is of the frozen policy alone."
            if study.phase.kind == "frozen"
            else "This is the mean so far, with the cost of trying poor policies. Freeze the best to test it alone.",
            "The interval holds however often you look.",
        )
    yield from _notices(study)
    subject = "The frozen policy" if study.status == "frozen" else "The most promising policy"
    outline = outline_policy(study.best, TURNS, subject) if study.best else "Too few rewards are in to prefer a policy."
    yield sentences(
        "" if standing.is_flat else outline,
        f"No turn shows {join_names(settings.barred, 'or')}." if settings.barred else "",
        f"What each {noun} earns changed at about conversation {study.changed_at:,}, so it learns only from later ones."
        if study.changed_at
        else "",
    )
    yield Text(
        f"{counted(study.begun, 'conversation')}, {study.reported:,} with a reward, and "
        f"{counted(study.generations, 'generation')}."
    )


def describe_difference(found: Interval) -> str:
    size = max(abs(found.low or 0), abs(found.high or 0))
    form = "+z,.3f" if not size or 0.001 < size < 10 else "+z,.0f" if 10 <= size < 1e9 else "+z.2e"
    return f"{format_value(found, form)} ({format_span(found.low, found.high, form)})"


def describe_verdict(standing: Standing) -> str:
    first = "the first " * (standing.counted < standing.units)
    return (
        f"{_VERDICTS[standing.verdict]} the control: reward {describe_difference(standing.difference)}, over "
        f"{first}{standing.counted:,} {standing.unit}s."
    )


def _why_none(study: LiveReader) -> str:
    standing = study.standing
    if not study.settings.control:
        return "No verdict: the study has no control."
    if not any(arm.reported for arm in standing.arms.values()):
        return "No verdict yet: no reward has come in time."
    if (control := standing.arms["control"]).conversations >= FEWEST and not control.reported:
        return "No verdict yet: the control has no reward. Report the conversations that get no instruction too."
    return f"No verdict yet: each arm needs {FEWEST} {standing.unit}s, after the first that has a reward."


def _notices(study: LiveReader) -> Iterator[Text]:
    standing, days = study.standing, f"{study.settings.deadline_days:g} days"
    study_arm, control = standing.arms.values()
    awaited, late = study_arm.awaited + control.awaited, study_arm.late + control.late
    expired = f"{study_arm.expired:,} in the study's arm, and {control.expired:,} in the control"
    yield sentences(
        f"Rewards still awaited: {awaited:,}. The interval allows for each to be the worst or the best so far."
        * bool(awaited and standing.path),
        f"With no reward within {days}: {expired}. Each counts as {standing.unreported:g}."
        * bool(study_arm.expired or control.expired),
        f"Of those, {late:,} got one later. To count them, raise deadline_days." * bool(late),
        style="notice",
    )
    if standing.is_flat:
        yield Text("Every reward is the same, so nothing can be learned. Check what you report.", style="alarm")
