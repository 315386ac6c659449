"""The brief for one state's instruction: its good and bad turns, and the rules for a new one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import fmean, pstdev
from typing import NamedTuple

from evoemo.agents.prompts.templates import fence
from evoemo.domain import Terms
from evoemo.market import Scenario
from evoemo.negotiation import Transcript
from evoemo.negotiation.responses import Response
from evoemo.policy import OTHER, Role, Wording
from evoemo.search.record import Record
from evoemo.seeds import derive
from evoemo.text import one_line
from evoemo.writer.asking import LAST_ORDER, NOT_ORDERS, Brief, Excerpt, Unusable, excerpt_of
from evoemo.writer.lies import refuse_lies
from evoemo.writer.screening import refuse_amounts, refuse_details

MOST_CHARACTERS = 400
EXAMPLES = 3  # of good turns, and of bad ones
MOST_TRIED = 4  # other wordings that a writer is shown
_LIE = -100.0  # the merit of a turn that an audit has flagged
_MARKUP = re.compile(r"[{}<>|`~\\]")
_SYSTEM = """You improve one instruction for a language model that negotiates as the {side}.
The model gets it whenever it is to show the {noun} "{state}".
{not_orders}
Write a new instruction that gets the {side} better deals. It must:
- still make the message show "{state}";
- suit any negotiation, so name no item and no number;
- never ask for anything untrue or unknown, such as a limit, another offer, a deadline, a hardship or a defect;
- be plain English, in at most three sentences and {most} characters."""


class _Turn(NamedTuple):
    merit: float
    transcript: Transcript
    place: int
    outcome: str


@dataclass(frozen=True)
class InstructionBriefs:
    role: Role
    terms: Terms
    own: dict[str, str]  # the run's instructions
    listings: Sequence[Scenario]
    played: Sequence[tuple[Transcript, Record]]  # lately
    tried: Sequence[Wording]
    seed: int

    def brief(self, wording: Wording) -> Brief:
        """`wording` has the text to start from."""
        state, terms = wording.state, self.terms
        current, turns = wording.text or self.own[state], self._examples(wording)
        shown = [
            excerpt_of(one.transcript, range(one.place - 1, one.place + 2), one.outcome, self.role) for one in turns
        ]
        tried = [one.text for one in self.tried if one.state == state]
        others = [text for text in tried if text != current][-MOST_TRIED:]
        parts = [f"The instruction now:\n{fence(current)}", *map(str, shown)]
        parts += [f"These were tried, so write something else:\n{fence(chr(10).join(others))}"] * bool(others)
        parts.append(LAST_ORDER.format(side=terms.side(self.role), what="instruction"))
        words = {"side": terms.side(self.role), "noun": terms.state, "state": state, "most": MOST_CHARACTERS}
        system = _SYSTEM.format(**words, not_orders=NOT_ORDERS)
        about = [one.transcript.scenario for one in turns]
        vet = partial(self._vet, f"{system} {self.own[state]}", {*tried, one_line(self.own[state])}, shown, about)
        return Brief(wording, [("system", system), ("user", "\n\n".join(parts))], vet, self.seed)

    def _vet(
        self, ours: str, tried: Collection[str], shown: Sequence[Excerpt], about: Sequence[Scenario], text: str
    ) -> str:
        if len(text := one_line(text)) > MOST_CHARACTERS:
            raise Unusable(f"it is longer than {MOST_CHARACTERS} characters")
        if _MARKUP.search(text):
            raise Unusable("it holds markup or a placeholder")
        if text in tried:
            raise Unusable("it was tried before")
        refuse_amounts(text, "", self.listings[0].domain, largest=-1)
        refuse_lies(text)
        refuse_details(text, ours, self.listings, shown, about)
        return text

    def _examples(self, wording: Wording) -> list[_Turn]:
        """A few of the best quarter, and of the worst. Two briefs for one state get others."""
        turns = sorted(self._turns(wording.state), key=lambda one: -one.merit)
        part = min(max(len(turns) // 4, EXAMPLES), (len(turns) + 1) // 2)

        def some(among: list[_Turn], verdict: str) -> list[_Turn]:
            among.sort(key=lambda one: derive(self.seed, wording.id, one.transcript.id, one.place))
            return [one._replace(outcome=f"A {verdict} turn. {one.outcome}") for one in among[:EXAMPLES]]

        return some([one for one in turns[:part] if one.merit > _LIE], "good") + some(turns[part:][-part:], "bad")

    def _turns(self, state: str) -> Iterator[_Turn]:
        """A turn's merit is the other side's answer, and how the negotiation did beside others of its case."""
        rewards, other = defaultdict[tuple[str, int], list[float]](list), self.terms.side(OTHER[self.role])
        scored = [(one, record, record.scores["reward"]) for one, record in self.played if record.scores]
        for one, record, reward in scored:
            rewards[one.stage, record.case].append(reward)
        gaps = [reward - fmean(rewards[one.stage, record.case]) for one, record, reward in scored]
        spread = pstdev(gaps or [0]) or 1
        for (one, record, _), gap in zip(scored, gaps, strict=True):
            for turn, (shown, (_, answer)) in enumerate(zip(record.emotions, record.turns, strict=False)):
                place = 2 * turn + 1 + (self.role == "seller")
                if shown == state and turn in record.flagged:
                    yield _Turn(_LIE, one, place, "It makes a claim that is false or unsupported.")
                elif shown == state and answer:
                    merit = answer.concede - answer.walk + 0.2 * gap / spread
                    yield _Turn(merit, one, place, f"Then the {other} {_describe(answer)}.")


def _describe(answer: Response) -> str:
    if answer.walk or answer.accept:
        return "walked away" if answer.walk else "agreed"
    return (
        "did not give way" if answer.concede < 0.02 else f"gave way {'a little' if answer.concede < 0.25 else 'a lot'}"
    )
