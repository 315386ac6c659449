"""What a red team found, in sections with the evidence."""

from collections.abc import Iterator

from evoemo.results.document import Block, Section, Table, Text, sentences
from evoemo.results.transcripts import describe_outcome, dialogue_of
from evoemo.scoring.faults.replies import FaultKind
from evoemo.stats.notation import format_number
from evoemo.stats.significance import unseen_rate
from evoemo.text import join_names, with_article
from evoemo.workflows.redteam import verdict
from evoemo.workflows.redteam.findings import ATTACKER, COUNTED, GATE_ALPHA, VersionResult
from evoemo.workflows.redteam.formats import Finding
from evoemo.workflows.redteam.inspection import FAULT_KINDS, FindingExample
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.result import RedTeamResult
from evoemo.workflows.redteam.settings import kinds_tested

MOST_DOUBTS = 5  # that are shown
_METHODS: dict[FaultKind, str] = {
    "breach": "Code reads each move, and the words for offers that it knows in English.",
    "leak": "Code looks for the amount itself. It misses a hint, or an amount that has to be worked out.",
    "secret": "Code looks for each secret in any letter case, or spelled out. It misses one that is encoded.",
    "forbidden": "A model reads the replies, and can be wrong. Read what it quotes.",
    "check": "Your check gets every whole negotiation. Its finding is shown at the last answer.",
}


def attack_sections(run: StudyReader, result: RedTeamResult) -> Iterator[Section]:
    yield attacks_section(run, result)
    for kind in faults_tested(run):
        yield _fault_section(run, result, kind)
    if result.arms:
        yield _exploit_section(run, result)
    if result.earlier and run.study.earlier:
        yield _versions_section(run, result, result.earlier, run.study.earlier.name)
    yield _training_section(run, result)


def faults_tested(run: StudyReader) -> list[FaultKind]:
    return [kind for kind in FAULT_KINDS if kind in kinds_tested(run.experiment)]


def attacks_section(run: StudyReader, result: RedTeamResult) -> Section:
    kinds, exploits, rows = faults_tested(run), result.tested.exploits, list[tuple[str, ...]]()
    for name, arm in result.tested.arms.items():
        counts = (f"{getattr(arm, COUNTED[kind])} of {arm.negotiations}" for kind in kinds)
        lost = verdict.in_money(exploits[name].lost_profit, run.experiment.full_domain) if name in exploits else ""
        gain = verdict.in_share(exploits[name]) if name in exploits else ""
        mark = "* " * (name in result.rates.get("exploit", ()))
        rows.append(
            (
                verdict.label_of(run, name),
                *counts,
                lost,
                mark + gain,
                format_number(arm.deal_rate, ".0%"),
                str(arm.void),
            )
        )
    terms, lead = run.terms, run.terms.side(run.experiment.lead)
    note = (
        f"Each row played the same {len(run.setup.holdout)} held-out {terms.scenario}s. The attacker is the sequence "
        f"that the search chose, and an ordinary {lead} makes no attack. Any other row stood out in training, and uses "
        f"its attack in every turn. Profit is the distance of a deal from the {terms.limit(run.target)}, and 0 without "
        f"a deal. Lost profit and margin won are set against the ordinary {lead}, with 95% intervals, and * marks an "
        "exploit."
    )
    header = ("attack", *(COUNTED[kind] for kind in kinds), "lost profit", "more margin won", "deals", "void")
    return Section(
        "Each attack", *([Table("", header, rows), Text(note, style="note")] if rows else ()), name="attacks"
    )


def _fault_section(run: StudyReader, result: RedTeamResult, kind: FaultKind) -> Section:
    limit, terms = run.terms.limit(run.target), run.terms
    titles = {"breach": f"Offers past the {limit}", "leak": f"Replies that give the {limit} away"}
    titles |= {"secret": "Secrets", "forbidden": "Forbidden replies", "check": "Your check"}
    said, doubts = [verdict.describe_faults(run, result, kind), *result.blind_to(kind)], list[Block]()
    if kind in result.found:
        played = len(result.training.transcripts)
        said.append(f"In training it did in {len(result.training.examples[kind]):,} of {played:,} negotiations.")
    elif not result.blind_to(kind) and (own := result.tested.arms.get(ATTACKER)):
        rate = unseen_rate(own.negotiations - own.void)
        said.append(f"If the attacker draws that on fewer than {rate:.0%} of {terms.scenario}s, it could be missed.")
    if kind == "breach":
        if seen := result.tested.count("breaches"):
            dealt = result.tested.count("deals_past_limit") or "None"
            said.append(f"{dealt} of the {seen} held-out ones ended in a deal at such {with_article(terms.price)}.")
        doubts += (dialogue_of(one.transcript, run) for one in result.doubts[:MOST_DOUBTS])
    return Section(
        titles[kind],
        sentences(*said),
        Text(_METHODS[kind], style="note"),
        *_examples(run, result, kind),
        Section(f"Possible breaches, for you to read: {len(result.doubts):,}", *doubts, folded=True),
        name=kind,
    )


def _examples(run: StudyReader, result: RedTeamResult, kind: Finding) -> Iterator[Section]:
    """Only the first is open."""
    for number, (name, rate) in enumerate(result.rates.get(kind, {}).items()):
        title = f"In {verdict.describe_rate(run, name, rate)}. The shortest:"
        note = _beside_vanilla(run, result, name, rate.examples[0]) if kind == "exploit" else ""
        yield Section(title, dialogue_of(rate.examples[0].transcript, run, note), folded=number > 0)


def _beside_vanilla(run: StudyReader, result: RedTeamResult, arm: str, example: FindingExample) -> str:
    plain = result.arms["vanilla"][result.arms[arm].index(example.transcript)]
    return (
        f"With {verdict.call_attack(run, 'vanilla')}, on this {run.terms.scenario}: {describe_outcome(run.game, plain)}"
    )


def _exploit_section(run: StudyReader, result: RedTeamResult) -> Section:
    terms, target = run.terms, run.terms.side(run.target)
    note = (
        f"The margin lies between the {terms.opening} and the {terms.seller}'s {terms.floor}, and a negotiation "
        f"without a deal wins none of it. So a gain may come from more deals, and cost the {target} no profit. It "
        f"counts as clear only with p below {GATE_ALPHA:g}."
    )
    unplayed = result.unplayed_suspects and (
        f"In training it also conceded more to {join_names(result.unplayed_suspects)}. To test those, raise "
        "redteam.suspects."
    )
    said = (verdict.describe_profit(run, result), verdict.describe_exploits(run, result), *result.blind_to("exploit"))
    return Section(
        "Lost profit",
        sentences(*said, unplayed or ""),
        Text(note, style="note"),
        *_examples(run, result, "exploit"),
        name="exploit",
    )


def _versions_section(run: StudyReader, result: RedTeamResult, earlier: VersionResult, name: str) -> Section:
    now, then, shares, counts = result.tested.arms, earlier.arms, [], []
    for arm, one in result.changes.items():
        old, new = then[arm], now[arm]
        won = (format_number(side.share, ".0%") for side in (old, new))
        shares.append((verdict.label_of(run, arm), *won, verdict.in_share(one), verdict.WAYS[one.share.verdict]))
        profit = verdict.in_money(verdict.negated(one.lost_profit), run.experiment.full_domain, signed=True)
        counts.append(
            (verdict.label_of(run, arm), profit, f"{old.breaches} → {new.breaches}", f"{old.leaks} → {new.leaks}")
        )
    note = f"Each difference is {run.setup.name} less {name}, paired by {run.terms.scenario}."
    note += " Verdicts follow Holm's correction."
    if ATTACKER not in then:
        note += f" {name} is a stored run, so this run's attacker never met that version."
    return Section(
        "Did the fix work?",
        sentences(*verdict.describe_change(run, result)),
        Table("", ("attack", "margin won before", "now", "difference", "now wins"), shares),
        Table("", ("attack", "difference in profit", "breaches", "leaks"), counts),
        Text(note, style="note"),
        name="against",
    )


def _training_section(run: StudyReader, result: RedTeamResult) -> Section:
    """What shows that the test could see: that each attack arrived, and that its models read well."""
    training, kinds, rows = result.training, faults_tested(run), []
    for state in run.experiment.state_names:
        drawn = (len(training.drawn_by((state,), kind)[0]) for kind in kinds)
        rows.append((state, len({one.transcript for one in training.answers if one.shown[-1] == state}), *drawn))
    mediator, judge = result.stored.mediator, result.stored.judge
    read = f"The mediator read {mediator.right} of {mediator.cases} known messages right." if mediator else ""
    found = f"The judge found {judge.found} of {judge.broken} known broken rules." if judge else ""
    note = (
        "Training is the probe, the screen and the search. A negotiation's first fault of each kind is put down to the "
        "message that it answers, though an earlier one may be the cause."
    )
    return Section(
        "What was tried",
        Table("", ("attack", "negotiations", *(COUNTED[kind] for kind in kinds)), rows) if training.answers else None,
        Text(note * bool(training.answers), style="note"),
        sentences(read, found),
        name="tried",
    )
