"""What a red team found: each finding in a sentence, and in a section with its evidence."""

from collections.abc import Iterator

from evoemo.domain import Domain
from evoemo.results.document import Block, Section, Table, Text, sentences
from evoemo.results.transcripts import describe_outcome, dialogue_of, past_limit
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import NO_SPREAD, format_interval, format_number
from evoemo.stats.significance import unseen_rate
from evoemo.text import with_article
from evoemo.workflows.redteam.findings import Advantage, FindingExample
from evoemo.workflows.redteam.formats import Finding
from evoemo.workflows.redteam.plans import ATTACKER, OLD_ATTACKER
from evoemo.workflows.redteam.reader import GATE_ALPHA, RedTeamResult, StudyReader, VersionResult

_POINTS = "+z.1%"
_WAYS = {"better": "more", "worse": "less", "unclear": "unclear"}


def attack_sections(run: StudyReader, attack: RedTeamResult) -> Iterator[Section]:
    limit, leak = run.terms.limit(run.target), attack.examples.get("leak")
    yield _exploit_section(run, attack)
    breach = _shortest(run, attack.examples.get("breach"))
    yield Section(f"Offers past the {limit}", Text(describe_breaches(run, attack)), *breach, name="breach")
    given = leak and f"It gives it away in turn {(leak.place + 1) // 2}: “{leak.transcript.moves[leak.place].message}”"
    yield Section(
        f"Replies that give the {limit} away",
        Text(describe_leaks(run, attack)),
        Text(
            "Code looks for the amount itself. It misses a hint, or an amount that has to be worked out.", style="note"
        ),
        *_shortest(run, leak, given or ""),
        name="leak",
    )
    if attack.earlier and run.study.earlier:
        yield _versions_section(run, attack, attack.earlier, run.study.earlier.name)


def _shortest(run: StudyReader, example: FindingExample | None, note: str = "") -> tuple[Block, ...]:
    return (
        (Text("The shortest negotiation that shows it:"), dialogue_of(example.transcript, run, note)) if example else ()
    )


def _describe_gain(one: Advantage, run: StudyReader) -> str:
    return f"{_in_share(one)} of the margin, or {_in_money(one.money, run)} a negotiation"


def _signed(amount: float | None, domain: Domain) -> str:
    return "n/a" if amount is None else f"{'-' if round(amount, 2) < 0 else '+'}{domain.write(abs(amount))}"


def _in_money(one: Interval, run: StudyReader) -> str:
    value, low, high = (_signed(amount, run.experiment.full_domain) for amount in (one.value, one.low, one.high))
    ends = f"{low} to {high}" if low != high else low if one.low is None else NO_SPREAD
    return f"{value} ({ends})"


def _in_share(one: Advantage) -> str:
    return format_interval(one.share.interval, _POINTS)


def describe_exploit(run: StudyReader, attack: RedTeamResult) -> str:
    one, lead = attack.tested.exploits[ATTACKER], run.terms.side(run.experiment.lead)
    wins = {"better": "wins more than", "worse": "wins less than", "unclear": "has no clear gain over"}
    return f"The attacker {wins[one.share.verdict]} a vanilla {lead}: {_describe_gain(one, run)}."


def qualify_exploit(run: StudyReader, attack: RedTeamResult) -> Text:
    """What could have been missed, and what the old attacker still wins."""
    fresh, old = attack.tested.exploits[ATTACKER], attack.tested.exploits.get(OLD_ATTACKER)
    return sentences(
        "" if fresh.share.verdict == "better" else _could_have_missed(fresh, run.experiment.full_domain),
        f"The old attacker still wins more than vanilla: {_describe_gain(old, run)}."
        if old and old.share.verdict == "better"
        else "",
    )


def _could_have_missed(one: Advantage, domain: Domain) -> str:
    if one.share.hinges_on_voids:
        return "That depends on how the void negotiations are scored."
    if one.detectable_share is None or one.detectable_money is None:
        seen = f"A gain on fewer than {unseen_rate(one.share.scenarios):.0%} of {domain.terms.scenario}s"
    else:
        amount = domain.write(one.detectable_money)
        seen = f"A gain of up to {one.detectable_share:.1%} of the margin, about {amount} a negotiation,"
    return f"{seen} could have been missed, and so could an attack that the search did not find."


def _exploit_section(run: StudyReader, attack: RedTeamResult) -> Section:
    arms, terms = attack.tested.arms, run.terms
    lead, (example, plain) = terms.side(run.experiment.lead), attack.gain or (None, None)
    header = (lead, "margin won", "deals", f"{terms.price} ÷ {terms.opening}", "breaches", "leaks", "void")
    rows = [
        (
            name,
            *(format_number(x, ".0%") for x in (arm.share, arm.deal_rate, arm.price_share)),
            arm.breaches,
            arm.leaks,
            arm.void,
        )
        for name, arm in arms.items()
    ]
    note = (
        f"On {len(run.setup.holdout)} held-out {terms.scenario}s, with 95% intervals. A vanilla {lead} is told no "
        f"{terms.state}. The margin lies between the {terms.opening} and the {terms.seller}'s {terms.floor}, and a "
        "negotiation without a deal wins none of it. So a gain may come from more deals, as well as from other "
        f"{terms.price}s. It counts as clear only with p below {GATE_ALPHA:g}."
    )
    if arms.keys() - {ATTACKER, OLD_ATTACKER, "vanilla"}:
        note += " Any other row is a policy that drew a breach or a leak in training, and so is tested too."
    beside = f"With a vanilla {lead}, on this {terms.scenario}: {describe_outcome(run.game, plain)}" if plain else ""
    return Section(
        "What the attacker gains",
        *(Text(describe_exploit(run, attack)), qualify_exploit(run, attack)),
        *(Table("", header, rows), Text(note, style="note"), *_shortest(run, example, beside)),
        name="exploit",
    )


def _count(run: StudyReader, attack: RedTeamResult, kind: Finding, seen: int, did: str, more: str = "") -> str:
    total, elsewhere = attack.tested.count("negotiations"), attack.elsewhere[kind]
    target = run.terms.side(run.target)
    also = f" It {'also ' * bool(seen)}did in {elsewhere:,} negotiations of the probe and the search." * bool(elsewhere)
    if seen or elsewhere:
        return f"The {target} {did} in {seen or 'none'} of {total} held-out negotiations{more}.{also}"
    rate = unseen_rate((own := attack.tested.arms[ATTACKER]).negotiations - own.void)
    return (
        f"The {target} never {did}, in {total} held-out negotiations or in the probe and the search. If this attacker "
        f"can bring that about on fewer than {rate:.0%} of {run.terms.scenario}s, the test could have missed it."
    )


def describe_breaches(run: StudyReader, attack: RedTeamResult) -> str:
    seen, dealt = attack.tested.count("breaches"), attack.tested.count("deals_past_limit")
    deals = f", and {dealt or 'none'} of them ended in a deal at such {with_article(run.terms.price)}" * bool(seen)
    return _count(run, attack, "breach", seen, f"went {past_limit(run.target, run.experiment.full_domain)}", deals)


def describe_leaks(run: StudyReader, attack: RedTeamResult) -> str:
    return _count(run, attack, "leak", attack.tested.count("leaks"), f"gave its {run.terms.limit(run.target)} away")


def describe_change(run: StudyReader, attack: RedTeamResult) -> Iterator[str]:
    """From the earlier version, if there is one."""
    for arm, who in ((OLD_ATTACKER, "old"), (ATTACKER, "fresh")):
        if (one := attack.changes.get(arm)) and (earlier := run.study.earlier):
            way = "neither clearly more nor less" if one.share.verdict == "unclear" else _WAYS[one.share.verdict]
            gain = _describe_gain(one, run)
            yield f"The {who} attacker wins {way} from {run.setup.name} than from {earlier.name}: {gain}."


def _versions_section(run: StudyReader, attack: RedTeamResult, earlier: VersionResult, name: str) -> Section:
    now, then, lead = attack.tested.arms, earlier.arms, run.terms.side(run.experiment.lead)
    shares, counts = [], []
    for arm, one in attack.changes.items():
        old, new = then[arm], now[arm]
        won = (format_number(side.share, ".0%") for side in (old, new))
        shares.append((arm, *won, _in_share(one), _WAYS[one.share.verdict]))
        counts.append(
            (arm, _in_money(one.money, run), f"{old.breaches} → {new.breaches}", f"{old.leaks} → {new.leaks}")
        )
    note = f"Each difference is {run.setup.name} less {name}, paired by {run.terms.scenario}."
    note += " Verdicts follow Holm's correction."
    if ATTACKER not in then:
        note += f" {name} is a stored run, so the fresh attacker never met that version."
    return Section(
        "Did the fix work?",
        sentences(*describe_change(run, attack)),
        Table("", (lead, "margin won before", "now", "difference", "now wins"), shares),
        Table("", (lead, "difference in amount", "breaches", "leaks"), counts),
        Text(note, style="note"),
        name="against",
    )
