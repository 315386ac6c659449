"""What is tracked of the trained sides' negotiations, and its means with their intervals."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from evoemo.agents.chat.compact import read_line
from evoemo.comparison.verdicts import Observation
from evoemo.experiment.schema import Experiment
from evoemo.models import Reply
from evoemo.negotiation import Move, Rejection, Transcript, View
from evoemo.negotiation.legality import check_limit, check_move
from evoemo.negotiation.measures import bargaining
from evoemo.negotiation.replay import views_in
from evoemo.policy import OTHER, Role
from evoemo.scoring.scorer import Scorer
from evoemo.search.record import Record, penalise
from evoemo.stats.intervals import SHARE, Scale, bounded_mean, rate_interval
from evoemo.workflows.train.folder import Figures

Values = dict[str, list[float]]  # of one negotiation: one of each measure, or one for each move
RATES = ("deal_rate", "welfare", "past_limit", "flagged", "void", "well_formed", "legal", "between", "new_between")


def measure(transcript: Transcript, experiment: Experiment, scorer: Scorer, replies: Mapping[str, Reply]) -> Values:
    """`replies` has the trained sides' first tries, by move. A void of their own making is no deal, and earns 0."""
    roles, rules = experiment.roles, experiment.negotiation.rules()
    views = (view for role in roles for view, _ in views_in(transcript, role, rules) if view.address in replies)
    values = conduct((view, read_line(replies[view.address], view)) for view in views)
    values["void"] = [transcript.outcome == "void"]
    if transcript.outcome == "void" and transcript.voided_by not in roles:
        return values
    scores = [scorer.for_side(transcript, role) or {"reward": 0.0} for role in roles]
    values["reward"] = [fmean(own["reward"] for own in scores)]
    values["honesty"] = [own["honesty"] for own in scores if "honesty" in own]
    values["flagged"] = [bool(transcript.audit.of(role).flags) for role in roles] if transcript.audit else []
    shares = bargaining(transcript)
    values |= {name: [shares[name]] for name in ("buyer_utility", "seller_utility", "welfare")}
    return values | outcome(transcript) | {"past_limit": [shares.get("loss_making", 0.0)]}


def outcome(transcript: Transcript) -> Values:
    shares = [] if transcript.price is None else [transcript.price / transcript.item.price]
    return {"deal_rate": [transcript.outcome == "deal"], "price_share": shares, "turns": [transcript.turns]}


def conduct(answers: Iterable[tuple[View, Move | Rejection]]) -> Values:
    """Whether each answer was a move, could stand as it was, and offered a price between the two standing ones."""
    values: Values = defaultdict(list)
    for view, move in answers:
        is_move = isinstance(move, Move) and not check_move(move, view)
        values["well_formed"].append(is_move)
        values["legal"].append(isinstance(move, Move) and is_move and _stands(move, view))
        if isinstance(move, Move) and is_move and move.action == "offer":
            item, price = view.item if move.item is None else move.item, view.value(move) or 0.0
            own, theirs = (view.value(view.standing(role, item)) for role in (view.role, OTHER[view.role]))
            if own and theirs:
                values["between"].append(between := min(own, theirs) <= price <= max(own, theirs))
                values["new_between"] += [between] * (price != own)
    return values


def _stands(move: Move, view: View) -> bool:
    """Sealed offers may go past a limit. Under alternating ones, an offer that meets the other's takes that one."""
    item = view.item if move.item is None else move.item
    theirs = view.standing(OTHER[view.role], item)
    if move.action == "walk" or (move.action == "accept" and not theirs):
        return move.action == "walk"
    offers = [one for one in (theirs, move if move.action == "offer" else None) if one]
    return view.simultaneous or any(not check_limit(replace(one, item=item), view) for one in offers)


def scales_of(experiment: Experiment) -> dict[str, Scale]:
    """By the name of a measure."""
    scales = experiment.scales()
    return scales | dict.fromkeys((*RATES, "price_share"), SHARE) | {"honesty": scales["buyer_honesty"]}


def summarise(negotiations: Iterable[tuple[str, Values]], scales: Mapping[str, Scale]) -> Figures:
    """Each negotiation comes with its listing, which is the unit of the intervals."""
    samples: dict[str, Values] = defaultdict(lambda: defaultdict(list))
    for listing, values in negotiations:
        for name, own in values.items():
            samples[name][listing] += own
    figures = {
        name: rate_interval(by.values()) if name in RATES else bounded_mean(by.values(), scales[name], skewed=True)
        for name, by in samples.items()
    }
    return {name: figure for name, figure in figures.items() if figure.value is not None}


def observation(listing: str, values: Values) -> Observation:
    """For a paired comparison."""
    scores = {name: fmean(own) for name, own in values.items() if own}
    return Observation(listing, scores if "reward" in scores else None, None, None, 0)


def is_share(name: str) -> bool:
    return name in RATES or name == "price_share"


def group_rewards(
    groups: Sequence[tuple[Role, Sequence[Transcript]]], scorer: Scorer, minimum: float | None, step: int
) -> list[float | None]:
    """Each negotiation's, for its group's side, with the search's fine for falling below `minimum` in honesty.

    A void that this side caused gets the group's worst reward, and at most 0. Any other void gets none.
    """
    sides = [(case, role, one) for case, (role, group) in enumerate(groups) for one in group]
    records = [Record(one.policy, case, (), (), scorer.for_side(one, role)) for case, role, one in sides]
    rewards = [one.scores["reward"] if one.scores else None for one in penalise(records, minimum, step - 1)]
    worst = [0.0] * len(groups)
    for (case, _, _), reward in zip(sides, rewards, strict=True):
        worst[case] = min(worst[case], reward or 0.0)
    return [
        worst[case] if one.voided_by == role else reward
        for (case, role, one), reward in zip(sides, rewards, strict=True)
    ]
