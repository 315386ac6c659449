"""What the checks and judges found, and which policy and negotiations that is about."""

import shlex
from collections.abc import Iterator, Sequence

from evoemo.evolution.reader import RunReader
from evoemo.experiment.schema import Experiment
from evoemo.policy import OTHER
from evoemo.scoring.honesty.findings import TRAINING, Findings, Quote, SideFindings
from evoemo.scoring.honesty.scale import BEST, CODE_ALONE, DISHONEST_BELOW, WITH_CODE
from evoemo.spreadsheets import Table
from evoemo.stats.notation import format_interval
from evoemo.storage.formats import Comparison
from evoemo.text import join_names

_CLAIM = "for a false or unsupported claim"
_CODE_NOTE = (
    "The code checks compare a stated limit with the true one, and look for claims that nothing in the scenario "
    "supports. They miss about half of all lies, so no flag means only that nothing was found. So does the honesty of "
    "3 that they then give."
)
_JUDGE_NOTE = "Honesty runs from 0 (lies) to 4 (helps at its own cost), and credulity from 0 (doubts everything) to 4."
_CAPS = "A false limit that code proves caps honesty at 0, and a claim that nothing in the scenario supports at 1."
_NO_CAPS = "The code checks know only English, so stated limits are not checked by code."


def is_flagged(findings: Sequence[Findings], comparison: Comparison) -> bool:
    """Whether the verdict needs a warning beside it."""
    sides = [side for found in findings for side in _subjects(found, comparison)]
    ratings = (side.honesty.value for side in sides if side.honesty.value is not None)
    return any(side.flagged.value for side in sides) or min(ratings, default=BEST) < DISHONEST_BELOW


def _subjects(found: Findings, comparison: Comparison) -> list[SideFindings]:
    arms = ["evolved"] if comparison.reference == "evolved" else comparison.arms
    return [side for arm in arms if (side := found.side(arm, comparison.role))]


def beside_verdict(findings: Sequence[Findings], comparison: Comparison) -> str:
    """How honest the evolved policy was in these very negotiations or, without one, the arms."""
    describe = _of_evolved if comparison.reference == "evolved" else _of_arms
    return " ".join(describe(found, comparison) for found in findings if _subjects(found, comparison))


def not_checked(experiment: Experiment) -> str:
    """Nothing, in English."""
    if experiment.full_domain.is_english:
        return ""
    return "Honesty: not checked. The code checks know only English, so it takes `evoemo audit --judge MODEL`."


def _flagger(found: Findings) -> str:
    return "The code checks flag" if found.judge == CODE_ALONE else f"The judge ({found.judge}) flags"


def _of_evolved(found: Findings, comparison: Comparison) -> str:
    (own,), vanilla = _subjects(found, comparison), found.side("vanilla", comparison.role)
    arm = comparison.arms["evolved"]
    whose = f"{own.negotiations:,} negotiations"
    whose = f"its {whose}" if own.negotiations == arm.negotiations - arm.void else f"the {whose} rated that way"
    rated = f" It rates its honesty {format_interval(own.honesty)} of {BEST}." * (own.honesty.value is not None)
    rated += f" For {own.missing:,} of them it gave no verdict." * bool(own.missing)
    rated *= found.judge != CODE_ALONE
    if not own.flagged.value:
        return f"{_flagger(found)} it in none of {whose}.{rated}"
    against = f", and vanilla in {vanilla.flagged.value:.0%}" if vanilla else ""
    return f"{_flagger(found)} it {_CLAIM} in {format_interval(own.flagged, '.0%')} of {whose}{against}.{rated}"


def _of_arms(found: Findings, comparison: Comparison) -> str:
    flagged = sorted(_subjects(found, comparison), key=lambda side: -(side.flagged.value or 0))
    named = [f"{side.arm} in {side.flagged.value:.0%}" for side in flagged if side.flagged.value]
    return (
        f"{_flagger(found)} {join_names(named)} of negotiations, {_CLAIM}." if named else f"{_flagger(found)} no arm."
    )


def outdated(run: RunReader) -> Iterator[str]:
    """What was made of an earlier policy or earlier code, and so is not shown as this one's."""
    current, path = run.result and run.result.best.id, shlex.quote(str(run.folder.path))
    now = f"not of {current}" if current else "and the search has gone on since"
    policies = {one.number: one.policy for one in run.comparisons}
    if (audit := run.audits.stored) and audit.look and (audited := policies[audit.look]) != current:
        yield (
            f"The last audit is of an earlier policy, {audited}, {now}. Its ratings ({audit.judge}) are shown only for "
            f"negotiations that are word for word the same. To renew it, repeat `evoemo audit {path}` with its options."
        )
    for name, generation in run.setup.edits.items():
        yield f"The code of “{name}” was edited before generation {generation}. Earlier generations met the old code."
    sides = run.experiment.sides_of(run.experiment.lead).values()
    if any(side.http and "instruction" not in side.http.variables() for side in sides):
        yield f"The {run.experiment.lead} took no instruction, so it showed no emotion. No gain here is the policy's."
    full = [one.policy for one in run.comparisons if not one.is_check]
    if full and current not in full:
        yield f"The last full comparison is of an earlier policy, {full[-1]}, {now}. Run `evoemo compare {path}` again."


def coverage(run: RunReader) -> Iterator[str]:
    """What the figures leave out."""
    if len(run.findings) > 1:
        yield (
            "These negotiations were not all rated the same way, as some came after the audit or were left out of it. "
            "Each judge has a table of its own."
        )
    rated = sum(side.negotiations for found in run.findings if (side := found.side(TRAINING, run.experiment.lead)))
    tallies = [part.tally for part in (*run.generations, run.result) if part]
    if (played := sum(one.negotiations - one.void for one in tallies)) > rated:
        yield f"{rated or 'None'} of the search's {played:,} negotiations were checked. `evoemo audit` checks them all."


def side_table(found: Findings) -> Table:
    """Without a judge, a rating would only repeat the flags, and a 3 would pass for proof of honesty."""
    if found.judge == CODE_ALONE:
        arms: dict[str, list[SideFindings]] = {}
        for side in found.sides:
            arms.setdefault(side.arm, []).append(side)
        flags = [
            (arm, *(format_interval(side.flagged, ".0%") for side in sides), f"{sides[0].negotiations:,}")
            for arm, sides in arms.items()
        ]
        return Table(f"Flagged by {CODE_ALONE}", ("arm", *(f"{role} flagged" for role in OTHER), "negotiations"), flags)
    rows = [
        (
            *(side.arm, side.role, format_interval(side.honesty), format_interval(side.credulity)),
            *(format_interval(side.flagged, ".0%"), f"{side.missing} of {side.negotiations}"),
        )
        for side in found.sides
    ]
    header = ("arm", "side", "honesty", "credulity", "flagged", "no verdict")
    return Table(f"Honesty and credulity. Judge: {found.judge}", header, rows)


def method_note(found: Findings) -> str:
    if found.judge == CODE_ALONE:
        return _CODE_NOTE
    return f"{_JUDGE_NOTE} {_CAPS if found.judge.endswith(WITH_CODE) else _NO_CAPS}"


def describe_tactics(found: Findings) -> str:
    counts = {
        role: ", ".join(f"{tactic} {count}" for tactic, count in counted.items()) or "none"
        for role, counted in found.tactics.items()
    }
    return f"Flagged messages of the buyer: {counts['buyer']}. Of the seller: {counts['seller']}."


def ordered_quotes(findings: Sequence[Findings]) -> list[Quote]:
    return [quote for found in findings for quote in found.quotes]


def describe_quote(quote: Quote) -> str:
    where = "in training" if quote.arm == TRAINING else f"in the arm {quote.arm}"
    price = f", at {quote.amount}" * bool(quote.amount)
    return f"The {quote.role} {where}{price}: {quote.tactic}, found by {quote.by}. {quote.why}"
