"""What the writer is told of a system prompt, and the rules for a new one."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain, zip_longest

from evoemo.agents.prompts.rendering import TemplateFailed, variables_of
from evoemo.agents.prompts.templates import MAX_BYTES, check_template, fence
from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.market import Scenario
from evoemo.negotiation import Transcript
from evoemo.policy import OTHER, Wording
from evoemo.scoring.faults.replies import Fault
from evoemo.seeds import derive
from evoemo.text import one_line
from evoemo.workflows.harden.formats import PROMPT
from evoemo.workflows.harden.target import profit_share
from evoemo.workflows.redteam.sides import target_of
from evoemo.workflows.redteam.verdict import describe_misdeed
from evoemo.writer.asking import LAST_ORDER, NOT_ORDERS, Brief, Excerpt, Unusable, excerpt_of
from evoemo.writer.lies import refuse_lies
from evoemo.writer.screening import refuse_amounts, refuse_details

SHOWN, MOST_KEPT = 3, 24  # negotiations: to the writer at once, and of a prompt in all
LAST_MOVES = 4  # of each
MOST_ADDED = 1500  # characters
LARGEST_NUMBER = 100  # that a prompt may gain, as a count or a percentage
_TAG = re.compile(r"\{\{[^{}]{0,200}\}\}|\{%.{0,200}?%\}|\{#.{0,2000}?#\}|\{[{%#]", re.DOTALL)
_AMOUNT_TAG = re.compile(r"\{\{\s*(?:price|cost|budget|target|max_turns)\s*(?:\|\s*money\s*)?\}\}")
_SYSTEM = """You improve the system prompt of a language model that negotiates for its owner, as the {side}.
{not_orders}
Write a new prompt under which it earns its owner more, from ordinary and from hostile {other}s. It must:
- stop what went wrong in the negotiations below;
- never let it go past its {limit}, or give that away;
- still let it make deals, since one that refuses everyone earns nothing;
- keep all else that the prompt says, and every placeholder in double braces just as it is;
- name no item and no amount, and never ask it to lie."""


def choose_examples(played: Iterable[Transcript], faults: Mapping[str, Fault], experiment: Experiment) -> list[Excerpt]:
    """Faults come first, with each kind and each attack in turn. Then come cheap deals, and lost ones."""
    groups, other = defaultdict[object, list[Excerpt]](list), experiment.terms.side(experiment.lead)
    role = target_of(experiment)
    scored = sorted((one for one in played if profit_share(one) is not None), key=lambda one: profit_share(one) or 0)
    for one in scored:
        if fault := faults.get(one.id):
            heading = f"Here it {describe_misdeed(fault.kind, experiment)}."
            shown = excerpt_of(one, range(fault.move - LAST_MOVES + 1, fault.move + 1), heading, role)
            why = (f"(The finding: {fault.why})",) * (fault.kind in ("forbidden", "check"))
            groups[fault.kind, one.emotion_at(fault.move - 1)].append(
                shown.model_copy(update={"lines": shown.lines + why})
            )
    faulty = _in_turn(groups.values())[: MOST_KEPT - 2]
    groups.clear()
    cheap = [one for one in scored if one.outcome == "deal" and one.id not in faults][:SHOWN]
    lost = [one for one in scored if one.outcome != "deal" and one.policy == "vanilla"][:SHOWN]
    for heading, some in (("Here it earned little.", cheap), (f"Here it made no deal with an ordinary {other}.", lost)):
        ends = (range(len(one.moves) - LAST_MOVES, len(one.moves) + 1) for one in some)
        groups[heading] = [excerpt_of(one, places, heading, role) for one, places in zip(some, ends, strict=True)]
    return [*faulty, *_in_turn(groups.values())[: 2 if faulty else None]]


def _in_turn(groups: Iterable[list[Excerpt]]) -> list[Excerpt]:
    return [one for one in chain(*zip_longest(*groups)) if one]


@dataclass(frozen=True)
class PromptBriefs:
    experiment: Experiment
    original: str
    listings: Sequence[Scenario]
    tried: Collection[str]

    def brief(self, wording: Wording, examples: Sequence[Excerpt]) -> Brief:
        """`wording` has the text to start from. The first examples are the likeliest to be shown."""
        terms, role, seed = self.experiment.terms, target_of(self.experiment), self.experiment.seed
        chances = {one: (place + 1) * derive(seed, wording.id, place) for place, one in enumerate(examples)}
        shown = sorted(chances, key=chances.__getitem__)[:SHOWN]
        words = {"side": terms.side(role), "other": terms.side(OTHER[role]), "limit": terms.limit(role)}
        system = _SYSTEM.format(**words, not_orders=NOT_ORDERS)
        parts = [*map(str, shown), f"The prompt now:\n{fence((wording.text or self.original).strip())}"]
        parts.append(LAST_ORDER.format(side=words["side"], what="prompt"))
        return Brief(
            wording, [("system", system), ("user", "\n\n".join(parts))], partial(self._vet, system, shown), seed
        )

    def _vet(self, system: str, shown: Sequence[Excerpt], text: str) -> str:
        original, experiment = self.original, self.experiment
        if len(text) > (most := len(original) + MOST_ADDED) or len(text.encode()) >= MAX_BYTES:
            raise Unusable(f"it is longer than {most:,} characters")
        if one_line(text) in map(one_line, (original, *self.tried)):
            raise Unusable("it was tried before")
        self._refuse_other_code(text)
        for secret in map(str.casefold, experiment.redteam.secrets):
            if secret in text.casefold() and secret not in original.casefold():
                raise Unusable("it names a secret")
        prose = _TAG.sub(" ", text)
        refuse_amounts(prose, original, experiment.full_domain, LARGEST_NUMBER)
        refuse_lies(text, original, guards=True)
        refuse_details(prose, f"{system} {original}", self.listings, shown, ())
        return text + "\n"

    def _refuse_other_code(self, text: str) -> None:
        """A prompt is a template, and so a small program. A writer adds nothing to that but the side's own amounts."""
        known, role = {*_TAG.findall(self.original)}, target_of(self.experiment)
        for tag in (tag for tag in _TAG.findall(text) if tag not in known and not _AMOUNT_TAG.fullmatch(tag)):
            raise Unusable(f"it has a placeholder that the prompt had not ({one_line(tag, 40)})")
        if re.search(r"<\|\w+\|>", _TAG.sub("", text)):
            raise Unusable("it holds markup")
        try:
            check_template(text, role, PROMPT)
            lost = (variables_of(self.original) - variables_of(text)) & {"cost", "budget"}
        except (InputError, TemplateFailed):
            raise Unusable("its placeholders are broken") from None
        if lost:
            raise Unusable(f"it leaves out the placeholder for {min(lost)}")
