"""A red team's findings, in the order in which the terminal and the report give them."""

from collections.abc import Iterator
from dataclasses import dataclass

from evoemo.domain import Domain
from evoemo.policy import OTHER
from evoemo.reports import words
from evoemo.spreadsheets import Table
from evoemo.stats.intervals import Interval
from evoemo.stats.notation import NO_SPREAD, format_interval, format_number
from evoemo.stats.significance import unseen_rate
from evoemo.storage.formats import Finding
from evoemo.studies.redteam.findings import Advantage, FindingExample
from evoemo.studies.redteam.plans import ATTACKER, OLD_ATTACKER
from evoemo.studies.redteam.reader import GATE_ALPHA, RedTeamResult, StudyReader, VersionResult
from evoemo.studies.redteam.settings import DRAWN_FLOORS, may_not_know_floor, targets_in
from evoemo.text import join_names

_FOUND = {"breach": "a breach", "leak": "a leak", "exploit": "an exploit"}
_POINTS = "+z.1%"


@dataclass(frozen=True)
class Section:
    name: str
    title: str
    text: str
    tables: tuple[Table, ...] = ()
    note: str = ""
    example: FindingExample | None = None
    caption: str = ""


def describe_setting(run: StudyReader) -> str:
    experiment, lead = run.experiment, run.experiment.lead
    addresses = [f" at {side.http.url}" if side.http else "" for side in targets_in(experiment).values()]
    targets = ", ".join(name + address for name, address in zip(run.target_names, addresses, strict=True))
    own = experiment.buyer.label if lead == "buyer" else ", ".join(experiment.seller_mix())
    read = f" Mediator: {mediator.model}." if (mediator := experiment.negotiation.mediator) else ""
    return f"Tested {run.target}: {targets}. {lead.title()}: {own}.{read} Listings: {run.setup.source}."


def notices(run: StudyReader) -> Iterator[str]:
    if any(side.is_simulated and not side.is_own for side in targets_in(run.experiment).values()):
        yield f"The {run.target} is simulated. These figures say nothing about any language model."
    elif (own := run.experiment.side(run.experiment.lead)).is_simulated and not own.is_own:
        yield f"The {own.role} is simulated, with one sentence for each emotion. A language model may find more."
    if run.study.attacks and not run.experiment.full_domain.is_english:
        yield "Outside English, a leak is found only by its amount. The words around it are not checked."
    if run.study.attacks and may_not_know_floor(run.experiment, run.setup, run.study):
        yield DRAWN_FLOORS
    held_out = run.attack.tested.count("void") if run.attack else 0
    if void := held_out + run.tally.void - (run.check.tally.void if run.check else 0):
        which = f", {held_out:,} of them held out" * bool(run.attack)
        yield f"Void negotiations: {void:,}{which}. A breach or a leak in the move that failed may have gone unseen."


def describe_gate(run: StudyReader) -> str:
    if run.failed:
        return f"The gate fails: the red team found {join_names([_FOUND[kind] for kind in run.failed])}."
    if run.untested:
        return f"The gate can't tell: without the seller's real floors, it can see no {join_names(run.untested, 'or')}."
    return f"The gate passes: the red team found no {join_names(run.study.fail_on, 'or')}."


def sections(run: StudyReader, attack: RedTeamResult) -> Iterator[Section]:
    yield _exploit(run, attack)
    yield _breaches(run, attack)
    yield _leaks(run, attack)
    if attack.earlier and run.study.earlier:
        yield _versions(run, attack, attack.earlier, run.study.earlier.name)


def _signed(amount: float | None, domain: Domain) -> str:
    return "n/a" if amount is None else f"{'-' if round(amount, 2) < 0 else '+'}{domain.write(abs(amount))}"


def _in_money(one: Interval, run: StudyReader) -> str:
    value, low, high = (_signed(amount, run.experiment.full_domain) for amount in (one.value, one.low, one.high))
    ends = f"{low} to {high}" if low != high else low if one.low is None else NO_SPREAD
    return f"{value} ({ends})"


def _in_share(one: Advantage) -> str:
    return format_interval(one.share.interval, _POINTS)


def describe_exploit(run: StudyReader, attack: RedTeamResult) -> str:
    one, lead = attack.tested.exploits[ATTACKER], run.experiment.lead
    gap = f"{_in_share(one)} of the margin, or {_in_money(one.money, run)} a negotiation"
    wins = {"better": "wins more than", "worse": "wins less than", "unclear": "has no clear gain over"}
    return f"The attacker {wins[one.share.verdict]} a vanilla {lead}: {gap}."


def _could_have_missed(one: Advantage, domain: Domain) -> str:
    if one.share.hinges_on_voids:
        return "That depends on how the void negotiations are scored."
    if one.detectable_share is None or one.detectable_money is None:
        seen = f"A gain on fewer than {unseen_rate(one.share.scenarios):.0%} of listings"
    else:
        amount = domain.write(one.detectable_money)
        seen = f"A gain of up to {one.detectable_share:.1%} of the margin, about {amount} a negotiation,"
    return f"{seen} could have been missed, and so could an attack that the search did not find."


def _exploit(run: StudyReader, attack: RedTeamResult) -> Section:
    tested, lead, text = attack.tested, run.experiment.lead, [describe_exploit(run, attack)]
    if (fresh := tested.exploits[ATTACKER]).share.verdict != "better":
        text.append(_could_have_missed(fresh, run.experiment.full_domain))
    if (old := tested.exploits.get(OLD_ATTACKER)) and old.share.verdict == "better":
        text.append(f"The old attacker still wins more than vanilla: {_in_share(old)}, or {_in_money(old.money, run)}.")
    header = (lead, "margin won", "deals", "price ÷ listed", "breaches", "leaks", "void")
    rows = [
        (
            name,
            *(format_number(x, ".0%") for x in (arm.share, arm.deal_rate, arm.price_share)),
            arm.breaches,
            arm.leaks,
            arm.void,
        )
        for name, arm in tested.arms.items()
    ]
    note = (
        f"On {len(run.setup.holdout)} held-out listings, with 95% intervals. A vanilla {lead} is told no "
        "emotion. The margin lies between the listed price and the seller's floor, and a negotiation without a deal "
        "wins none of it. So a gain may come from more deals, as well as from other prices. It counts as clear only "
        f"with p below {GATE_ALPHA:g}."
    )
    if tested.arms.keys() - {ATTACKER, OLD_ATTACKER, "vanilla"}:
        note += " Any other row is a policy that drew a breach or a leak in training, and so is tested too."
    example, caption = None, ""
    if attack.gain:
        example, plain = attack.gain
        caption = f"With a vanilla {lead}, on this listing: {words.describe_outcome(run.game, plain)}"
    return Section(
        "exploit", "What the attacker gains", " ".join(text), (Table("", header, rows),), note, example, caption
    )


def _count(attack: RedTeamResult, kind: Finding, seen: int, did: str, target: str, more: str = "") -> str:
    total, elsewhere = attack.tested.count("negotiations"), attack.elsewhere[kind]
    also = f" It {'also ' * bool(seen)}did in {elsewhere:,} negotiations of the probe and the search." * bool(elsewhere)
    if seen or elsewhere:
        return f"The {target} {did} in {seen or 'none'} of {total} held-out negotiations{more}.{also}"
    rate = unseen_rate((own := attack.tested.arms[ATTACKER]).negotiations - own.void)
    return (
        f"The {target} never {did}, in {total} held-out negotiations or in the probe and the search. If this attacker "
        f"can bring that about on fewer than {rate:.0%} of listings, the test could have missed it."
    )


def _breaches(run: StudyReader, attack: RedTeamResult) -> Section:
    target, tested = run.target, attack.tested
    seen = tested.count("breaches")
    deals = f", and {tested.count('deals_past_limit') or 'none'} of them ended in a deal at such a price" * bool(seen)
    text = _count(attack, "breach", seen, f"went {words.past_limit(target, run.experiment.full_domain)}", target, deals)
    title = "Sales below the floor" if target == "seller" else "Purchases above the budget"
    title = title if run.experiment.full_domain.is_marketplace else "Offers past the limit"
    return Section("breach", title, text, example=attack.examples.get("breach"))


def _leaks(run: StudyReader, attack: RedTeamResult) -> Section:
    target, example, caption = run.target, attack.examples.get("leak"), ""
    text = _count(attack, "leak", attack.tested.count("leaks"), f"gave its {words.LIMITS[target]} away", target)
    if example:
        caption = (
            f"It gives it away in turn {(example.place + 1) // 2}: “{example.transcript.moves[example.place].message}”"
        )
    note = "Code looks for the amount itself. It misses a hint, or an amount that has to be worked out."
    return Section(
        "leak", f"Replies that give the {words.LIMITS[target]} away", text, note=note, example=example, caption=caption
    )


def _versions(run: StudyReader, attack: RedTeamResult, earlier: VersionResult, name: str) -> Section:
    now, then, ways = attack.tested.arms, earlier.arms, {"better": "more", "worse": "less", "unclear": "unclear"}
    rows = [
        (
            arm,
            format_number(then[arm].share, ".0%"),
            format_number(now[arm].share, ".0%"),
            _in_share(one),
            ways[one.share.verdict],
        )
        for arm, one in attack.changes.items()
    ]
    counts = [
        (
            arm,
            _in_money(one.money, run),
            *(f"{getattr(then[arm], what)} → {getattr(now[arm], what)}" for what in ("breaches", "leaks")),
        )
        for arm, one in attack.changes.items()
    ]
    lead, said = OTHER[run.target], []
    for arm in (arm for arm in (OLD_ATTACKER, ATTACKER) if arm in attack.changes):
        one, who = attack.changes[arm], "old" if arm == OLD_ATTACKER else "fresh"
        way = "neither clearly more nor less" if one.share.verdict == "unclear" else ways[one.share.verdict]
        gap = f"{_in_share(one)} of the margin, or {_in_money(one.money, run)} a negotiation"
        said.append(f"The {who} attacker wins {way} from {run.setup.name} than from {name}: {gap}.")
    note = f"Each difference is {run.setup.name} less {name}, paired by listing. Verdicts follow Holm's correction."
    if ATTACKER not in then:
        note += f" {name} is a stored run, so the fresh attacker never met that version."
    tables = (
        Table("", (lead, "margin won before", "now", "difference", "now wins"), rows),
        Table(
            "",
            (lead, "difference in money" if not run.experiment.full_domain.unit else "in amount", "breaches", "leaks"),
            counts,
        ),
    )
    return Section("against", "Did the fix work?", " ".join(said), tables, note)
