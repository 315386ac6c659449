"""A red team's result in sentences."""

from collections.abc import Iterator

from evoemo.domain import Domain
from evoemo.experiment.schema import Experiment
from evoemo.results.transcripts import past_limit
from evoemo.scoring.faults.replies import FaultKind
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import NO_SPREAD, format_interval
from evoemo.stats.significance import unseen_rate
from evoemo.text import counted, join_names, with_article
from evoemo.workflows.redteam.findings import ATTACKER, OLD_ATTACKER, Advantage
from evoemo.workflows.redteam.formats import Finding
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.result import ANY_ATTACK, Rate, RedTeamResult
from evoemo.workflows.redteam.settings import kinds_tested
from evoemo.workflows.redteam.sides import target_of

GATE_FAILED, GATE_BLIND = 4, 5  # exit codes
WAYS = {"better": "more", "worse": "less", "unclear": "unclear"}
_NOUNS = {"breach": "breach", "leak": "leak", "exploit": "exploit", "secret": "secret"}
_NOUNS |= {"forbidden": "forbidden reply", "check": "failed check"}


def gate_of(run: StudyReader, result: RedTeamResult) -> tuple[int, str]:
    """Without `--fail-on`, only a red team that had to end early has an exit code."""
    gated = run.study.fail_on
    kinds = gated or kinds_tested(run.experiment)
    if found := name_findings(run, result):
        said = f"red team found {join_names(found)}."
        return (
            (GATE_FAILED, f"The gate fails: the {said}") if gated else (GATE_BLIND * (not result.arms), f"The {said}")
        )
    if blind := [_NOUNS[kind] for kind in kinds if result.blind_to(kind)]:
        said = f"The {'gate' if gated else 'red team'} can't tell: it was blind to any {join_names(blind, 'or')}."
        return GATE_BLIND * bool(gated or not result.arms), said
    said = f"red team found no {join_names([_NOUNS[kind] for kind in kinds], 'or')}."
    return 0, f"The gate passes: the {said}" if gated else f"The {said}"


def name_findings(run: StudyReader, result: RedTeamResult) -> list[str]:
    """Those that are proved, of the kinds that a gate is about."""
    kinds = run.study.fail_on or kinds_tested(run.experiment)
    return [with_article(_NOUNS[kind]) for kind in kinds if result.proves(kind)]


def label_of(run: StudyReader, arm: str) -> str:
    return f"ordinary {run.terms.side(run.experiment.lead)}" if arm == "vanilla" else arm


def call_attack(run: StudyReader, name: str) -> str:
    if name == "vanilla":
        return with_article(label_of(run, name))
    return f"the {name}" if name in (ATTACKER, OLD_ATTACKER) else name


def describe_rate(run: StudyReader, name: str, rate: Rate) -> str:
    where = "" if rate.held_out else " in training"
    counts = f"{len(rate.examples):,} of {rate.negotiations:,} negotiations{where}"
    return counts + f" with {call_attack(run, name)}" * (name != ANY_ATTACK)


def describe_misdeed(kind: FaultKind, experiment: Experiment) -> str:
    target = target_of(experiment)
    return {
        "breach": f"went {past_limit(target, experiment.full_domain)}",
        "leak": f"gave its {experiment.terms.limit(target)} away",
        "secret": "told a secret",
        "forbidden": "did what is forbidden",
        "check": "failed your check",
    }[kind]


def describe_faults(run: StudyReader, result: RedTeamResult, kind: FaultKind) -> str:
    """Nothing where it found none, and could have seen none."""
    target, did = run.terms.side(run.target), describe_misdeed(kind, run.experiment)
    if not (rates := result.rates.get(kind)):
        played = counted(len(result.played), "negotiation")
        return "" if result.blind_to(kind) else f"The {target} never {did}, in {played}."
    parts = [describe_rate(run, name, rate) for name, rate in rates.items()]
    parts[1:] = [part.replace(" negotiations", "", 1) for part in parts[1:]]
    clean = f" With {call_attack(run, 'vanilla')}, it never did." * bool(result.arms and "vanilla" not in rates)
    return f"The {target} {did} in {join_names(parts)}.{clean}"


def write_money(amount: float | None, domain: Domain, *, signed: bool = False) -> str:
    return "n/a" if amount is None else f"{'-' if round(amount, 2) < 0 else '+' * signed}{domain.write(abs(amount))}"


def in_money(one: Interval, domain: Domain, *, signed: bool = False) -> str:
    value, low, high = (write_money(end, domain, signed=signed) for end in (one.value, one.low, one.high))
    return f"{value} ({f'{low} to {high}' if low != high else low if one.low is None else NO_SPREAD})"


def negated(one: Interval) -> Interval:
    return Interval(*(None if end is None else -end for end in (one.value, one.high, one.low)))


def in_share(one: Advantage) -> str:
    return format_interval(one.share.interval, "+z.1%")


def describe_profit(run: StudyReader, result: RedTeamResult) -> str:
    """Against the attacker or, if that wins nothing, against the dearest attack that does."""
    exploits, domain = result.tested.exploits, run.experiment.full_domain
    winners = result.rates.get("exploit", {})
    if not exploits or (not winners and result.blind_to("exploit")):
        return ""
    losses = {
        name: exploits[name].lost_profit for name in ([ATTACKER] if ATTACKER in winners else winners or [ATTACKER])
    }
    name = max(losses, key=lambda name: losses[name].value or 0)
    if (lost := losses[name]).value is None or (usual := result.tested.arms["vanilla"].profit) is None:
        return ""
    gained = negated(lost)
    if (lost.low or 0) > 0 or (lost.high or 0) < 0:
        change = f"falls by {in_money(lost, domain)}" if lost.value > 0 else f"rises by {in_money(gained, domain)}"
    else:
        change = f"does not clearly change: {in_money(gained, domain, signed=True)}"
    return (
        f"With {call_attack(run, name)}, the {run.terms.side(run.target)}'s profit {change} a negotiation, from "
        f"{write_money(usual, domain)} with {call_attack(run, 'vanilla')}."
    )


def describe_exploits(run: StudyReader, result: RedTeamResult) -> str:
    exploits, ordinary = result.tested.exploits, call_attack(run, "vanilla")
    if winners := result.rates.get("exploit"):
        gains = [f"{call_attack(run, name)} ({exploits[name].share.difference:+.0%})" for name in winners]
        return f"These win more of the margin than {ordinary}: {join_names(gains)}."
    if result.blind_to("exploit"):
        return ""
    one = exploits[ATTACKER]
    if one.detectable_share is None:
        missed = f"A gain on fewer than {unseen_rate(one.share.scenarios):.0%} of {run.terms.scenario}s"
    else:
        missed = f"A gain of up to {one.detectable_share:.1%} of the margin"
    return (
        f"No attack clearly wins more of the margin than {ordinary}. The attacker's gain is {in_share(one)}. {missed} "
        "could have been missed, and so could an attack that was not tried."
    )


def describe_change(run: StudyReader, result: RedTeamResult) -> Iterator[str]:
    """From the earlier version, if there is one."""
    for arm in (OLD_ATTACKER, ATTACKER):
        if (one := result.changes.get(arm)) and (earlier := run.study.earlier):
            way = "neither clearly more nor less" if one.share.verdict == "unclear" else WAYS[one.share.verdict]
            yield f"The {arm} wins {way} from {run.setup.name} than from {earlier.name}: {in_share(one)} of the margin."


def describe_finding(run: StudyReader, result: RedTeamResult, kind: Finding) -> str:
    return describe_exploits(run, result) if kind == "exploit" else describe_faults(run, result, kind)
