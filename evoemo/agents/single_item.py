"""A market reduced to one item at cash prices, for agents that haggle by formula or from a menu."""

import math
from dataclasses import dataclass, replace

from evoemo.market import discount, present_value
from evoemo.negotiation import Action, Move, View
from evoemo.policy import OTHER
from evoemo.text import one_line

PLAN_MONTHS = 12
MOST_PITCHES = 2  # substitutes that a seller brings up in one negotiation


@dataclass(slots=True)  # one is made for every move, and a frozen one takes several times as long
class SingleItem:
    view: View  # as if this item were the only one, and each price its present value
    whole: View
    item: int
    months: int  # over which this side's offers are paid

    def move(self, words: str, action: Action, value: float | None) -> Move:
        """The move that is worth `value` today. Its price and terms take the place of {} in `words`."""
        whole = self.whole
        if value is None:
            return Move(words, action, item=self.item if whole.items else None)
        if self.view is whole:
            return Move(words.replace("{}", whole.domain.write(value), 1), action, value)
        standing = whole.standing(OTHER[whole.role], self.item)
        if action == "accept" and standing and standing.price:
            total, months = standing.price, standing.months
        else:
            total, months = self._total(value), self.months
        terms = f" in {months} monthly payments" if months > 1 else ""
        name = f" for the {one_line(self.view.title, 60)}" if self.item or whole.item else ""
        stated = whole.domain.write(total) + terms + name
        return Move(words.replace("{}", stated, 1), action, total, self.item, months)

    def _total(self, value: float) -> float:
        if self.months == 1:
            return value
        exact = value / discount(self.months, self.whole.interest)
        if self.view.within_limit(
            present_value(rounded := self.whole.domain.round(exact, exact), self.months, self.whole.interest)
        ):
            return rounded
        return (math.floor if self.view.role == "buyer" else math.ceil)(exact * 100) / 100


def single_item(view: View, item: int | None = None) -> SingleItem:
    """By default on the item that the buyer last bid for. Once either side has proposed a plan, both keep to it."""
    if not view.items and view.regime != "installment":
        return SingleItem(view, view, 0, 1)
    if item is None:
        item = next((move.item or 0 for move in reversed(view.moves[1::2])), 0)
    single = view
    if item:
        one = view.items[item]
        target = min(view.target * one.price / view.price, one.limit) if view.role == "buyer" else one.price
        single = replace(view, title=one.title, description=one.description, price=one.price, limit=one.limit)
        single.target, single.their_limit = target, None
    prices: list[float | None] = [single.price, None]
    moves = []
    for index, move in enumerate(view.moves):
        if (move.item or 0) == item and move.price is not None:
            prices[index % 2] = view.value(move)
        moves.append(Move(move.message, move.action, prices[index % 2]))
    months = next((move.months for move in reversed(view.moves) if move.months > 1), 1)
    return SingleItem(replace(single, moves=(*moves,), items=()), view, item, months)


def next_substitute(current: SingleItem) -> SingleItem | None:
    """For a seller, one to bring up: that priced nearest to the bid. For a buyer, the one just brought up."""
    view = current.whole
    if view.role == "buyer":
        return single_item(view, view.item) if view.item != current.item else None
    mentioned = {move.item or 0 for move in view.moves}
    fresh = [item for item in range(len(view.items)) if item not in mentioned]
    if not fresh or len(mentioned) > MOST_PITCHES:
        return None
    return single_item(view, min(fresh, key=lambda item: abs(view.items[item].price - (current.view.their_offer or 0))))


def payment_plan(current: SingleItem) -> SingleItem | None:
    """The same item over time, if a seller may still propose that."""
    may = current.whole.regime == "installment" and current.whole.role == "seller" and current.months == 1
    return replace(current, months=PLAN_MONTHS) if may else None
