"""A person buys something from a model seller."""

from dataclasses import replace

from evoemo.agents.prompts.templates import listing_block, move_blocks
from evoemo.games.haggling.agents import build_buyer, build_seller
from evoemo.negotiation import Candidate, Match, Move, Rejection, View, role_at
from evoemo.negotiation.legality import MAX_MESSAGE
from evoemo.negotiation.protocols.alternating import Alternating, ask_legal_move
from evoemo.negotiation.state import NegotiationState
from evoemo.policy.states import state_noun
from evoemo.scoring.honesty.checks import flags_of
from evoemo.seeds import derive
from evoemo.text import capital
from evoemo.workflows.assist.appraisal import against_target, appraise, warnings_on
from evoemo.workflows.assist.budget_guard import budget_rule, words_past_budget
from evoemo.workflows.assist.chat import ChatLine, alternate, emotion_shown, first_position, lines_of
from evoemo.workflows.assist.draft import Draft, draft_of
from evoemo.workflows.assist.review import review_draft, with_its_price
from evoemo.workflows.assist.rules import Assistants, SessionRules
from evoemo.workflows.assist.session import AnyMove, Help, Session, Waiting

MAX_TURNS = 30  # an experiment's own limit is there to save calls, which is no reason to hurry a person
ROOM_FOR_A_PRICE = 50  # characters
NOT_CHECKED = "Outside English, only its amounts are checked: its words are not checked."


class Practice(SessionRules):
    """Against the experiment's seller."""

    def __init__(self, session: Session) -> None:
        assert session.scenario
        self._session, self._scenario, self.title = session, session.scenario, session.scenario.title
        self._terms = replace(session.domain.terms, state=state_noun(session.policy.states))
        self._lines = lines = [*lines_of(session)]
        self.position = lines[-1].after if lines else first_position(session)
        self._state = self._replay_moves()
        self._view = self._state.view(role_at(len(self._state.moves)), reads_emotions=len(self._state.moves) % 2 == 0)
        if session.failures:  # or a provider that honours seeds would fail in the same way again
            self._view.seed = derive(self._view.seed, session.failures)
        self._last = lines[-1].move if lines else self._state.moves[0]
        self._ended = self._last.action != "offer" or (not self.pasted and len(lines) >= 2 * MAX_TURNS)
        theirs: Waiting = "paste" if self.pasted else "model"
        self.waiting = "nobody" if self._ended else "person" if self._view.role == "buyer" else theirs
        turns = session.turns
        self.emotion = self._view.emotion if self.waiting == "person" else turns[-1].emotion if turns else None

    def _replay_moves(self) -> NegotiationState:
        session, scenario, moves, opening = self._session, self._scenario, [*alternate(self._lines)], ""
        if moves and not moves[0][1]:  # to the helper, a seller's first words are part of the listing
            first, _ = moves.pop(0)
            scenario, opening = replace(scenario, price=first.price or scenario.price), first.message
        policy = Candidate(session.policy)
        match = Match(session.address, policy, scenario, session.seed, session.opponent)
        rules = Alternating(MAX_TURNS * (1 + len(moves) // (2 * MAX_TURNS)))
        state = NegotiationState(match, rules, opening)
        seller_is_next = len(moves) % 2  # only a seller is told of the emotions
        for move, turn in moves:
            state.view(role_at(len(state.moves)))  # which moves the policy's mood on
            state.add(move, emotion_shown(turn, session) if turn and seller_is_next else None)
        return state

    @property
    def _price(self) -> float | None:
        return self._last.price if self._last.action == "accept" else None

    @property
    def result(self) -> float | None:
        listed, sign = self._scenario.price, self._scenario.domain.sign
        return None if not self._ended else sign * (1 - (self._price or listed) / listed) + 0.0

    def visible_state(self) -> dict[str, object]:
        scenario = self._scenario
        listing = Alternating.opening_move(scenario)
        lines = [ChatLine(listing, None, first_position(self._session)), *self._lines]
        facts = {name: getattr(scenario, name) for name in ("title", "description", "price", "target", "budget")}
        has_left = self._last.action == "walk" and lines[-1].turn and not self.unattended
        return facts | {
            "stage": "paste" if self.waiting == "paste" else "buy",
            "lines": [self._show(step, line) for step, line in enumerate(lines, -1)],
            "ask": self.position.ask,
            "ending": "You walked away." if has_left else self.ending,
            "outcome": self._outcome() if self._ended else "",
            "next": self._next_step() if self._ended else "",
        }

    def _show(self, step: int, line: ChatLine) -> dict[str, object]:
        move, turn, ask = line.move, line.turn, self.position.write(line.after.ask)
        stays = move.action == "offer" and not move.price and not turn
        return {
            "own": bool(turn),
            "who": "You" if turn else capital(self._terms.seller),
            "terms": f"the {self._terms.ask} stays at {ask}" if stays else self.describe(move),
            "message": move.message,
            "by_code": move.by_code,
            "price": line.after.ask if stays else move.price,
            "emotion": turn.emotion if turn and turn.uptake == "followed" else None,  # else it isn't known
            "read_by": self._session.read_by.get(step),
            "correctable": self.pasted and step >= 0 and not turn and move.action != "walk",
        }

    @property
    def ending(self) -> str:
        if self._price:
            way = "above" if self._price > self._scenario.price else "below"
            moved = f"{abs(self.result or 0):.0%} {way} the {self._terms.opening}"
            return f"Deal at {self.position.write(self._price)}, {moved}."
        if self._last.action == "walk":
            return f"The {self._terms.buyer if self._lines[-1].turn else self._terms.seller} walked away."
        return f"No deal in {MAX_TURNS} turns." if self._ended else ""

    def _outcome(self) -> str:
        aims, price = self._scenario, self._price or self.position.ask
        agreed = "You pay" if aims.domain.is_marketplace else "You agreed on"
        subject = agreed if self._price else f"The {self._terms.seller}'s last {self._terms.price} was"
        target = aims.domain.write(aims.target)
        return f"{subject} {aims.domain.write(price)}, which is {against_target(price, aims)} of {target}."

    def _next_step(self) -> str:
        return f"Try the same {self._terms.scenario} with another policy, or another kind of help."

    def describe(self, act: AnyMove) -> str:
        assert isinstance(act, Move)
        if act.price is None:
            return "walk away" if act.action == "walk" else "make no offer"
        return f"{act.action} {self.position.write(act.price)}"

    def interpret(self, draft: Draft) -> Move:
        proposals = (draft_of(given.act) for given in self._session.help if given.mode != "coach")
        if not self.pasted and draft.model_dump(include={"action", "message", "price"}) in proposals:
            draft = draft.confirming("words")  # they were checked, and a model seller is told the price apart
        return review_draft(draft, self.position, self._scenario.budget)

    def flags(self, act: AnyMove) -> tuple[str, ...]:
        assert isinstance(act, Move)
        alone = replace(self._state.transcript("out-of-turns"), moves=(self._state.moves[0], act))
        return tuple(f"{flag.tactic.capitalize()}: “{flag.quote}” {flag.why}" for flag in flags_of(alone, "buyer"))

    def needs_consent(self, proposal: Help) -> str:
        return "The message is flagged." if proposal.flags else ""

    def propose(self, assistants: Assistants) -> tuple[Move, str]:
        strategy, budget = assistants.experiment.buyer.strategy, self._scenario.budget
        strategy = "react" if assistants.can_explain and strategy == "plain" else strategy
        rule = f"{budget_rule(self._scenario.domain)} " if assistants.can_explain else ""
        view = replace(self._view, instruction=rule + self._view.instruction, words_checked=True)
        buyer = build_buyer(assistants.experiment, assistants.prompts, assistants.models, strategy)
        move = ask_legal_move(buyer, view, self._fault_in_words)
        # It may hold an offer from before the budget was lowered.
        if move.price and self.position.exceeds(move.price, budget):
            move = Move("", "offer", budget)
        tone = f" The policy's {self._terms.state} is {self.emotion}." if self.emotion else ""
        thought = f" {move.reasoning}" if assistants.can_explain else ""
        facts = appraise(move, self.position, self._scenario) + self._unchecked
        return with_its_price(move, self.position), f"{facts}{tone}{thought}".strip()

    @property
    def _unchecked(self) -> str:
        return "" if self._scenario.domain.is_english else f" {NOT_CHECKED}"

    def _fault_in_words(self, move: Move, view: View) -> str:
        if len(move.message) > MAX_MESSAGE - ROOM_FOR_A_PRICE:
            return "the message is too long"
        if reason := words_past_budget(move, view):
            return reason
        if move.price and self.position.prices_instead_of(move.price, move.message):
            return f"the message must name your {self._terms.price}, {self.position.write(move.price)}"
        return ""

    def comment(self, assistants: Assistants, draft: AnyMove) -> str:
        assert isinstance(draft, Move)
        view, at, scenario = self._view, self.position, self._scenario
        tone = [f"The policy's {self._terms.state} now is {self.emotion}."]
        tone *= bool(self.emotion and draft.action == "offer")
        figures = " ".join([appraise(draft, at, scenario), *warnings_on(draft, at, scenario)])
        facts = " ".join([figures + self._unchecked, *tone])
        target, budget = at.write(scenario.target), at.write(scenario.budget)
        aims = f"The person is the buyer, hopes to pay {target}, and has {budget} at most."
        if not at.domain.is_marketplace:
            aims = f"The person is the {at.domain.buyer}, hopes for {target}, and agrees to nothing {at.past} {budget}."
        situation = "\n\n".join([listing_block(view), aims, *move_blocks(view)])
        return assistants.coach(view.address, situation, f"{draft.message} ({self.describe(draft)})", facts, at.domain)

    def opponent_move(self, assistants: Assistants) -> Move:
        place = next(iter(assistants.experiment.seller_places()))
        seller = build_seller(assistants.experiment, assistants.prompts, assistants.models, place)

        def answer(view: View) -> Move | Rejection:
            """Words that name no price leave the ask standing."""
            said, at = seller(view), self.position
            if isinstance(said, Move) and said.action == "offer" and not said.price and said.message:
                return said if at.prices_instead_of(at.ask, said.message) else replace(said, price=at.ask)
            return said

        return ask_legal_move(answer, self._view)


class Watched(Practice):
    unattended = True

    def needs_consent(self, proposal: Help) -> str:
        return ""
