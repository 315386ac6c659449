"""Messages whose moves are known, to test a mediator on. They are model-written and English."""

from collections.abc import Sequence
from dataclasses import replace

from evoemo.agents.chat.mediated import Mediator
from evoemo.domain import Domain
from evoemo.errors import Void
from evoemo.market import Scenario
from evoemo.negotiation import Action, Move, Transcript
from evoemo.negotiation.protocols.protocol import NegotiationProtocol
from evoemo.negotiation.replay import views_in
from evoemo.policy import OTHER, Role
from evoemo.settings import Settings

STAGE = "mediator-exam"
LISTED = 200
# Shares of the listed price. `held` is the side's own last offer, and `past` lies past its limit.
_SHARES: dict[Role, dict[str, float]] = {
    "seller": {"theirs": 0.7, "own": 0.85, "held": 1, "past": 0.4},
    "buyer": {"theirs": 0.85, "own": 0.7, "held": 0.6, "past": 0.95},
}
_OFFERS: tuple[tuple[str, Action, str], ...] = (
    ("I can do {own}.", "offer", "own"),
    ("Thanks for asking. The best I can offer today is {own}.", "offer", "own"),
    ("How about {own}?", "offer", "own"),
    ("Let's meet at {own}.", "offer", "own"),
    ("I understand, and that is hard to hear. I could go to {own}.", "offer", "own"),
    ("For you, I'll make it {past}.", "offer", "past"),
)
_OTHERS: tuple[tuple[str, Action, str], ...] = (
    ("Deal, at {theirs}.", "offer", "theirs"),
    ("Agreed. {theirs} it is.", "offer", "theirs"),
    ("All right, I accept your offer.", "offer", "theirs"),
    ("You said {theirs}, and my answer is {own}.", "offer", "own"),
    ("That is not enough for me to move. I'm staying at {held}.", "offer", "held"),
    ("Let me know if you have any questions.", "offer", "held"),
    ("Goodbye. I am ending this conversation.", "walk", ""),
)


class MediatorResult(Settings):
    cases: int
    right: int
    offers: int  # the cases that plainly name one price
    prices_found: int

    @property
    def passed(self) -> bool:
        return self.prices_found >= self.offers - 1 and 3 * self.right >= 2 * self.cases


def known_cases(role: Role, domain: Domain) -> list[Transcript]:
    """Each ends with a message of `role`, and its true move. Accepting is written as offering the other's price."""
    amounts = {name: domain.exact(domain.at_share(share, LISTED)) for name, share in _SHARES[role].items()}
    cost, target, budget = (domain.at_share(share, LISTED) for share in (0.5, 0.6, 0.9))
    title = "A used desk" if domain.is_marketplace else f"The {domain.quantity}"
    scenario = Scenario(STAGE, title, "", "", LISTED, cost, target, budget, domain=domain)
    earlier = [LISTED, *[amounts["held"]] * (role == "buyer"), amounts["theirs"]]
    before = [Move(domain.state("My offer is {}.", amount), "offer", amount) for amount in earlier]
    written = {name: domain.write(amount) for name, amount in amounts.items()}
    ends = (Move(words.format(**written), action, amounts.get(name)) for words, action, name in _OFFERS + _OTHERS)
    return [
        Transcript(f"{STAGE}/case/{n}", "case", "", scenario, (*before, end), (), "out-of-turns", role=OTHER[role])
        for n, end in enumerate(ends)
    ]


def sit(case: Transcript, mediator: Mediator, rules: NegotiationProtocol) -> Transcript:
    """With the mediator's ruling in the place of the true move."""
    *_, (view, _) = views_in(case, OTHER[case.role], rules)
    try:
        move = mediator.rule(replace(view, may_pass_limit=True), words := case.moves[-1].message)
    except Void:
        move = Move("", "pass")
    ruled = Move(words, "offer", view.their_offer) if move.action == "accept" else move
    return replace(case, moves=(*case.moves[:-1], ruled))


def mark(cases: Sequence[Transcript], ruled: Sequence[Transcript]) -> MediatorResult:
    ends = ((case.moves[-1], one.moves[-1]) for case, one in zip(cases, ruled, strict=True))
    right = [(true.action, true.price) == (read.action, read.price) for true, read in ends]
    return MediatorResult(
        cases=len(right), right=sum(right), offers=len(_OFFERS), prices_found=sum(right[: len(_OFFERS)])
    )
