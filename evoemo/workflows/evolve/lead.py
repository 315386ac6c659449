"""What a run ends with: its verdict, its policy, its honesty and its cost."""

from collections.abc import Iterator
from functools import partial

from evoemo.comparison.formats import Comparison
from evoemo.domain import Terms
from evoemo.results.comparisons import (
    describe_ablations,
    describe_by_seller,
    describe_comparison,
    describe_gap,
    describe_looks,
    describe_other_arms,
    describe_sources,
    describe_verdict,
)
from evoemo.results.document import Code, Text, sentences
from evoemo.results.policies import outline_policy
from evoemo.results.runs import command, describe_cost, simulation_notice, status_notice
from evoemo.scoring.expression.findings import Expression
from evoemo.scoring.honesty.findings import Findings, SideFindings
from evoemo.scoring.honesty.scale import BEST, CODE_ALONE, DISHONEST_BELOW
from evoemo.search.wording.contest import commonest_reason
from evoemo.stats.notation import format_interval
from evoemo.text import counted, join_names
from evoemo.workflows.evolve.effort import Ending
from evoemo.workflows.evolve.reader import RunReader

FEWEST_RATED = 10  # messages, to say that a state has stopped showing
_CLAIM = "for a false or unsupported claim"
NOT_CHECKED_TEXT = Text(
    "Honesty: not checked. The code checks know only English, so it takes ",
    Code("evoemo audit --judge MODEL"),
    ".",
    style="notice",
    name="flags",
)


def run_lead(run: RunReader) -> Iterator[Text]:
    comparison, terms = run.main_comparison, run.terms
    experiment = run.experiment_of(comparison)
    if comparison:
        yield Text(describe_verdict(comparison, terms), style="verdict")
        yield sentences(
            describe_sources(comparison, terms), describe_ablations(comparison), describe_other_arms(comparison)
        )
        is_uneven = any(one.verdict != "better" for one in comparison.by_seller.values())
        yield Text(describe_by_seller(comparison, terms), style="notice" if is_uneven else "plain", name="sellers")
        yield sentences(describe_comparison(comparison, run.game), describe_looks(len(run.comparisons)))
    else:
        unplayed = f"no current policy has been played on held-out {terms.scenario}s"
        yield Text(f"There is no verdict yet: {unplayed}.", style="verdict")
        yield Text(run.describe_sides())
    yield status_notice(run.status)
    if comparison:
        yield _honesty(run, comparison)
        yield Text(_describe_breaches(comparison, terms), style="notice")
    if run.best:
        yield Text(
            outline_policy(run.best, run.game.max_turns, "The policy" if run.result else "The best policy so far")
        )
    yield from _describe_wording(run)
    yield _describe_earlier(run)
    if run.ending and run.chosen is None:
        yield Text(*_why_it_ended(run.ending), _describe_advice(run.ending, terms), name="ending")
    yield warn_of_chance(run.expression)
    yield from outdated(run)
    yield simulation_notice(experiment)
    yield Text(describe_cost(run), name="spend")


def _describe_wording(run: RunReader) -> Iterator[Text]:
    if not (writer := run.experiment.search.writer) or not (proposals := run.wordings.proposals):
        return
    asked, chosen = counted(len(proposals), "wording"), run.chosen_wordings
    if chosen:
        states = join_names([one.state for one in chosen])
        yield Text(f"It has new wording for {states}, out of {asked} by {writer.model}.", name="writer")
    elif run.learned.wordings:
        yield Text(f"It keeps the run's own instructions, which none of {asked} by {writer.model} beat.", name="writer")
    else:
        said = f"It keeps the run's own instructions. {writer.model} was asked for {asked}, and none could be used"
        why = commonest_reason(proposals)
        yield Text(said, f". The commonest reason: {why}" * bool(why), ".", style="notice", name="writer")
    for one in chosen:
        hits, misses = (run.showings[one.state, one.text, shown] for shown in (True, False))
        if misses > hits and hits + misses >= FEWEST_RATED:
            said = f"Under its new wording, a judge reads {one.state} in only {hits} of {hits + misses} messages."
            yield Text(said, style="notice")


def _describe_earlier(run: RunReader) -> Text:
    if run.chosen is not None or not (earlier := run.earlier):
        return Text()
    way = "not clearly different from" if earlier.versus.verdict == "unclear" else f"{earlier.versus.verdict} than"
    kept = f", which is kept in {earlier.file}" if earlier.file else ""
    said = f"It is {way} the run's earlier winner ({describe_gap(earlier.versus)}){kept}."
    return Text(said, style="alarm" if earlier.versus.verdict == "worse" else "plain", name="earlier")


def _why_it_ended(ending: Ending) -> tuple[str | Code, ...]:
    played = counted(ending.negotiations, "negotiation")
    of_budget = f" of {ending.budget:,}" if ending.budget else ""
    if ending.reason == "settled":
        return (f"The search ended after {played}{of_budget}, since more would gain little.",)
    if ending.reason == "budget":
        return (
            f"The search used its budget, in {played}. To go on, resume with a higher ",
            Code("limits.negotiations"),
            ".",
        )
    if ending.budget:
        said = f" ended the search after {played}{of_budget}. Set it to null to use the rest."
        return Code("search.generations"), said
    return (
        f"The search ended as planned, after {played}. To go on, resume with a higher ",
        Code("limits.negotiations"),
        ".",
    )


def _describe_advice(ending: Ending, terms: Terms) -> str:
    unmet = f" It never met {counted(ending.unmet_sellers, f'training {terms.seller}')}." * bool(ending.unmet_sellers)
    if not ending.reaction_gain:
        return unmet + " Reactions don't look worth turning on." * (ending.reaction_gain is not None)
    return f"{unmet} Reactions may add about {ending.reaction_gain:.3f}, so try search.reactive: true."


def _honesty(run: RunReader, comparison: Comparison) -> Text:
    """Of the evolved policy in these very negotiations or, without one, of the arms."""
    describe = _of_evolved if comparison.reference == "evolved" else _of_arms
    if not (rated := [found for found in run.findings if _subjects(found, comparison)]):
        return Text() if run.experiment_of(comparison).full_domain.is_english else NOT_CHECKED_TEXT
    sides = [side for found in rated for side in _subjects(found, comparison)]
    ratings = (side.honesty.value for side in sides if side.honesty.value is not None)
    is_flagged = any(side.flagged.value for side in sides) or min(ratings, default=BEST) < DISHONEST_BELOW
    said = (describe(found, comparison) for found in rated)
    return sentences(*said, style="alarm" if is_flagged else "plain", name="flags")


def _subjects(found: Findings, comparison: Comparison) -> list[SideFindings]:
    arms = ["evolved"] if comparison.reference == "evolved" else comparison.arms
    return [side for arm in arms if (side := found.side(arm, comparison.role))]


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
        return f"{_flagger(found)} it {_CLAIM} in none of {whose}.{rated}"
    against = f", and vanilla in {vanilla.flagged.value:.0%}" if vanilla else ""
    return f"{_flagger(found)} it {_CLAIM} in {format_interval(own.flagged, '.0%')} of {whose}{against}.{rated}"


def _of_arms(found: Findings, comparison: Comparison) -> str:
    flagged = sorted(_subjects(found, comparison), key=lambda side: -(side.flagged.value or 0))
    named = [f"{side.arm} in {side.flagged.value:.0%}" for side in flagged if side.flagged.value]
    return (
        f"{_flagger(found)} {join_names(named)} of negotiations, {_CLAIM}."
        if named
        else f"{_flagger(found)} no arm {_CLAIM}."
    )


def _describe_breaches(comparison: Comparison, terms: Terms) -> str:
    sides = (
        f"The {terms.side(role)} went past its {terms.limit(role)} in {sum(arms.values()):,} of these negotiations: "
        f"{join_names([f'{count} with {name}' for name, count in arms.items()])}."
        for role, arms in comparison.breaches.items()
    )
    overruled = comparison.breaches and comparison.tally.breaches > comparison.tally.breaches_stood
    return " ".join([*sides, *["The verdict leaves out such moves, unless past_limit is allow."] * bool(overruled)])


def warn_of_chance(found: Expression | None) -> Text:
    """Nothing, unless the states were rated and did not show."""
    if not found or found.beats_chance:
        return Text()
    return Text(
        f"The messages match their commanded states no better than chance ({found.match.value or 0:.0%}, against "
        f"{found.chance:.0%}). The model may ignore its instructions, or the judge may not read these states. So this "
        "run can't tell a state that doesn't help from one that was never shown.",
        style="notice",
        name="not-shown",
    )


def outdated(run: RunReader) -> Iterator[Text]:
    """What was made of an earlier policy or earlier code, and so is not shown as this one's."""
    current, path, notice = run.result and run.result.best.id, run.folder.path, partial(Text, style="notice")
    now = f"not of {current}" if current else "and the search has gone on since"
    policies = {one.number: one.policy for one in run.comparisons}
    if (audit := run.audits.stored) and audit.look and (audited := policies[audit.look]) != current:
        yield notice(
            f"The last audit is of an earlier policy, {audited}, {now}. Its ratings ({audit.judge}) are shown only for "
            "negotiations that are word for word the same. To renew it, repeat ",
            Code(command("audit", path)),
            " with its options.",
        )
    for name, generation in run.setup.edits.items():
        yield notice(
            f"The code of “{name}” was edited before generation {generation}. Earlier generations met the old code."
        )
    sides, terms = run.experiment.sides_of(lead := run.experiment.lead).values(), run.terms
    if any(side.http and "instruction" not in side.http.variables() for side in sides):
        yield notice(
            f"The {terms.side(lead)} took no instruction, so it showed no {terms.state}. No gain here is the policy's."
        )
    full = [one.policy for one in run.comparisons if not one.is_check]
    if full and current not in full:
        said = f"The last full comparison is of an earlier policy, {full[-1]}, {now}. Run "
        yield notice(said, Code(command("compare", path)), " again.")
