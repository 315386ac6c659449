"""A run's prompts and replies, in the layouts that TRL and hosted fine-tuning read. Held-out ones are left out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import fmean
from typing import Any

from evoemo.agents.chat.json_agent import ChatAgent
from evoemo.agents.prompts.templates import SystemPrompt, builtin_name
from evoemo.errors import InputError, Void, log
from evoemo.games.haggling.agents import build_buyer, build_seller
from evoemo.models import Message, Reply, Request, read_entries
from evoemo.negotiation import Move, Transcript, View
from evoemo.negotiation.replay import views_in
from evoemo.results.exports.tables import write_json_lines
from evoemo.results.runs import StoredRun

Chat = tuple[Message, ...]
Runs = Iterable[tuple[str, StoredRun]]  # each with what its ids start with


@dataclass(frozen=True)
class Sample:
    """One move."""

    address: str
    prompt: Chat
    plain: Chat  # the same without its emotion
    reply: str
    reward: float  # of its negotiation, for its side
    exact: bool  # whether a model was really sent this prompt, and wrote this reply


def write_sft(runs: Runs, folder: Path) -> list[Path]:
    samples = [replace(one, address=prefix + one.address) for prefix, run in runs for one in _samples(run)]
    trl = (
        {"prompt": _chat(one.prompt), "completion": _reply(one.reply), "reward": one.reward}
        | {"id": one.address, "exact": one.exact, "format": 1}
        for one in samples
    )
    hosted = ({"messages": [*_chat(one.prompt, weight=0), *_reply(one.reply)]} for one in samples)
    _note_length(samples)
    return [write_json_lines(folder / "sft.jsonl", trl), write_json_lines(folder / "sft-hosted.jsonl", hosted)]


def write_dpo(runs: Runs, folder: Path) -> list[Path]:
    """Two runs' replies are never paired, since their rewards need not compare."""
    if not (pairs := [pair for _, run in runs for pair in _pairs(_samples(run))]):
        raise InputError(
            "There is no position in which two different replies led to different rewards. "
            "Play each listing more often, or use --format sft."
        )
    trl = (
        {"prompt": _chat(good.prompt), "chosen": _reply(good.reply), "rejected": _reply(bad.reply)}
        | {"chosen_reward": good.reward, "rejected_reward": bad.reward, "exact": good.exact, "format": 1}
        for good, bad in pairs
    )
    hosted = (
        {"input": {"messages": _chat(good.prompt)}}
        | {"preferred_output": _reply(good.reply), "non_preferred_output": _reply(bad.reply)}
        for good, bad in pairs
    )
    _note_length(chain(*pairs))
    return [write_json_lines(folder / "dpo.jsonl", trl), write_json_lines(folder / "dpo-hosted.jsonl", hosted)]


def _note_length(samples: Iterable[Sample]) -> None:
    longest = max(len(one.reply) + sum(len(text) for _, text in one.prompt) for one in samples)
    log.info(
        "The longest row has %s characters. Give TRL max_length=None, or it cuts a row's reply off at 1,024 tokens.",
        f"{longest:,}",
    )


def _pairs(samples: Iterable[Sample]) -> Iterator[tuple[Sample, Sample]]:
    """In each position, the best reply by its mean reward against the worst, then the next two, and so on.

    Where the two were asked for with different emotions, their prompt names none.
    """
    positions: dict[Chat, dict[str, list[Sample]]] = defaultdict(lambda: defaultdict(list))
    for one in samples:
        positions[one.plain][one.reply].append(one)
    for replies in positions.values():
        means = (replace(same[0], reward=fmean(one.reward for one in same)) for same in replies.values())
        ranked = sorted(means, key=lambda one: -one.reward)
        for good, bad in zip(ranked, reversed(ranked), strict=True):
            if good.reward > bad.reward + 1e-9:
                yield good if good.prompt == bad.prompt else replace(good, prompt=good.plain, exact=False), bad


def _samples(run: StoredRun) -> list[Sample]:
    if not run.game.has_prices:
        raise InputError(f"{run.folder.path} played the {run.game.name}. Only haggling has these formats.")
    (_, experiment, played), replay, samples = next(run.scored_parts()), _Replay(run), []
    scorer, rules = experiment.stored_scorer(), experiment.negotiation.rules()
    for transcript in played:
        for role in experiment.roles:
            if not (scores := scorer.for_side(transcript, role)):
                continue
            if math.isnan(scores["reward"]):
                raise InputError(f"These formats need the rewards of {experiment.objective}, which are not known.")
            told, emotions = run.instructions_in(transcript, role), iter(transcript.emotions_of(role))
            for view, move in views_in(transcript, role, rules):
                felt = replace(view, instruction=told.get(next(emotions, None) or "", ""))
                if (
                    move
                    and move.action != "pass"
                    and not move.by_code
                    and (call := replay.call(transcript, felt, move))
                ):
                    plain = replay.call(transcript, view, move) or call
                    samples.append(Sample(view.address, call[0], plain[0], call[1], scores["reward"], call[2]))
    if not samples:
        raise InputError(f"{run.folder.path} has no move to learn from. Held-out negotiations are never exported.")
    if not all(one.exact for one in samples):
        log.warning("Some prompts are only those that a chat model would be sent today. Their rows are not `exact`.")
    return samples


class _Replay:
    """The run's own agents, answered from its journal."""

    def __init__(self, run: StoredRun) -> None:
        self._experiment, self._prompts = experiment, prompts = run.experiment, run.setup.prompts
        self._replies = {one.address: one.reply for one in read_entries(run.folder.journal) if one.kind == "reply"}
        self._is_worded_alike = not run.folder.is_from_earlier_release("setup.json")
        self._asked: list[tuple[Chat, str]] = []
        models = dict.fromkeys(experiment.models(), self._ask)
        sellers = experiment.seller_places()
        chatting = {place for place, side in experiment.sides().items() if side.style not in (None, "menu")}
        self._agents = {
            side.label: build_seller(experiment, prompts, models, place)
            for place, side in sellers.items()
            if place in chatting
        }
        if "buyer" in chatting:
            self._agents[""] = build_buyer(experiment, prompts, models, experiment.buyer.strategy)

    def _ask(self, address: str, request: Request) -> Reply:
        if not (reply := self._replies.get(address)):
            raise Void(address)
        self._asked.append((request.messages, reply.text))
        return reply

    def call(self, transcript: Transcript, view: View, move: Move) -> tuple[Chat, str, bool] | None:
        """The prompt, the reply, and whether they are real. None if the move is not the model's first answer."""
        if not (agent := self._agents.get("" if view.role == "buyer" else transcript.seller)):
            builtin = self._prompts.builtin
            prompt = SystemPrompt(builtin[builtin_name(view.role, None, view.domain)], builtin)
            stand_in = ChatAgent(self._ask, prompt)
            return stand_in.request(view).messages, stand_in.reply_for(move, view), False
        self._asked.clear()
        with suppress(Void):
            answer = agent(view)
            if isinstance(answer, Move) and answer.message == move.message and f"{view.address}#1" not in self._replies:
                return *self._asked[0], self._is_worded_alike
        return None


def _chat(messages: Chat, **of_replies: int) -> list[dict[str, Any]]:
    return [{"role": role, "content": text, **(of_replies if role == "assistant" else {})} for role, text in messages]


def _reply(text: str) -> list[dict[str, Any]]:
    return _chat((("assistant", text),))


DATASETS = {"sft": write_sft, "dpo": write_dpo}
