"""From a person's draft to a move. Where its words, price and action may not mean the same, the person is asked."""

from collections.abc import Iterator
from dataclasses import replace

from evoemo.errors import InputError
from evoemo.market.mentions import rewrite
from evoemo.negotiation import Move
from evoemo.negotiation.legality import MAX_MESSAGE, is_sane_price
from evoemo.text import join_names, with_article
from evoemo.workflows.assist.budget_guard import agrees_in_words
from evoemo.workflows.assist.clauses import own_offers
from evoemo.workflows.assist.draft import Choice, Draft, Question
from evoemo.workflows.assist.position import Position

MOST_CHOICES = 3  # of a price


def review_draft(draft: Draft, at: Position, budget: float) -> Move:
    if draft.action == "walk":
        return _walk(draft, at)
    if draft.action not in (None, "offer", "accept"):
        raise InputError("That can't be sent: it is no move of a negotiation.")
    draft = draft.but(action=draft.action or "offer")
    if not (price := at.ask if draft.action == "accept" else draft.price):
        return _message(draft, at, budget)
    _ask_which_price(draft, price, at, budget)
    if not _is_within(price, at, budget):
        way_out = f"{'Offer less' if at.domain.sign > 0 else 'Ask for more'}, walk away, or change your"
        raise InputError(
            f"That can't be sent: {at.write(price)} is {at.past_budget(budget)}. {way_out} {at.terms.budget}."
        )
    if draft.action == "offer" and not at.exceeds(at.ask, price):
        more, asks = ("more than", "asks") if at.domain.sign > 0 else ("less than", "offers")
        more = more if price != at.ask else "all that"
        raise Question(
            f"Your offer of {at.write(price)} is {more} the {at.terms.seller} {asks}.",
            Choice(f"Yes, accept {at.write(at.ask)}", accepting := _restated(draft, "accept", at.ask, at)),
            asking=f"Do you mean to accept their {at.write(at.ask)}?",
            likely=accepting,
        )
    move = Move(draft.message, "accept" if draft.action == "accept" else "offer", at.check_price(price))
    if (doubt := next(_doubts(move, at, budget), "")) and "words" not in draft.confirmed:
        kept = draft.but(message=with_its_price(move, at).message).confirming("words")
        raise Question(doubt, Choice(f"{_label(kept, price, at)} all the same", kept), likely=kept)
    return move


def with_its_price(move: Move, at: Position) -> Move:
    """A real seller gets the words alone, so they must say what the move is."""
    if move.price is None or at.states(move.message, move.price):
        return move
    stated = at.domain.state("I accept {}." if move.action == "accept" else "My offer is {}.", move.price)
    if len(words := f"{move.message} {stated}".strip()) > MAX_MESSAGE:
        raise InputError(f"That can't be sent: the message is too long to add its {at.terms.price} to. Shorten it.")
    return replace(move, message=words)


def _is_within(price: float, at: Position, budget: float) -> bool:
    """An offer that meets the ask takes the ask."""
    return not at.exceeds(at.better(price, at.ask), budget)


def _label(draft: Draft, price: float, at: Position) -> str:
    return f"{'Accept' if draft.action == 'accept' else 'Offer'} {at.write(price)}"


def list_amounts(amounts: list[float], at: Position) -> str:
    return join_names([at.write(amount) for amount in amounts[:MOST_CHOICES]])


def _restated(draft: Draft, action: str, price: float, at: Position) -> Draft:
    """With this price in the box and in the words. Words that name another, and don't plainly offer it, are dropped."""
    words, named = draft.message, at.prices_instead_of(price, draft.message)
    offers = [one for one in own_offers(words, at) if one.value in named]
    if len(named) > 1 or len(offers) < sum(one.value in named for one in at.mentions_in(words)):
        return draft.but(action=action, price=price, message="")
    return draft.but(action=action, price=price, message=rewrite(words, ((one, at.write(price)) for one in offers)))


def _ask_which_price(draft: Draft, price: float, at: Position, budget: float) -> None:
    """An amount that the words plainly offer comes before the price in the box, and any other after it."""
    named = at.prices_instead_of(price, draft.message)
    boxed = [draft.price] if draft.price and draft.price != price else []
    if not (others := [*dict.fromkeys([*boxed, *named])]):
        return
    if draft.action == "accept":
        takes = f"Accepting takes the {at.terms.seller}'s {at.write(price)}"
        doubt = f"{takes}, but your draft says {list_amounts(others, at)}."
        choices = [Choice(_label(draft, price, at), draft.but(price=price, message="" if named else draft.message))]
    else:
        doubt = f"Your words say {list_amounts(others, at)}, but your {at.terms.price} is {at.write(price)}."
        both = draft.but(message=with_its_price(Move(draft.message, "offer", price), at).message).confirming("words")
        choices = [Choice(f"{_label(draft, price, at)}, and keep the words", both)]
        if (changed := _restated(draft, "offer", price, at)).message:
            choices.insert(0, Choice(f"{_label(draft, price, at)}, and change the words", changed))
        if dear := [other for other in others if at.exceeds(other, budget)]:
            doubt += f" {list_amounts(dear, at)} is {at.past} your {at.terms.budget}."
    plain = [*boxed, *(one.value for one in own_offers(draft.message, at))]
    for other in (other for other in others[:MOST_CHOICES] if at.exceeds(at.ask, other)):
        offer = Choice(f"Offer {at.write(other)}", _restated(draft, "offer", other, at))
        choices.insert(0 if other in plain else len(choices), offer)
    if choices := [one for one in choices if _is_within(one.draft.price or at.ask, at, budget)]:
        raise Question(doubt, *choices, asking="Which do you mean?", likely=choices[0].draft)


def _doubts(move: Move, at: Position, budget: float) -> Iterator[str]:
    """Words may recall a price that was put forward before, unless it is above the budget."""
    past = f"which is {at.past_budget(budget)}"
    others = [amount for amount in at.amounts_in(move.message) if amount != move.price]
    if dear := [amount for amount in others if at.exceeds(amount, budget)]:
        yield f"Your words name {list_amounts(dear, at)}, {past}."
    if move.price and (fresh := [amount for amount in others if amount not in at.earlier]):
        both = f"Your words name {list_amounts(fresh, at)}, and your {at.terms.price} is {at.write(move.price)}."
        yield f"{both} That could read as two {at.terms.price}s."
    if any(one.value is None for one in at.mentions_in(move.message)):
        yield "Your words have an amount that can't be read."
    if at.exceeds(at.ask, budget) and agrees_in_words(move.message):
        yield f"Your words may agree to the {at.terms.seller}'s {at.write(at.ask)}, {past}."


def _message(draft: Draft, at: Position, budget: float) -> Move:
    """Words with no offer."""
    if not draft.message:
        raise InputError(f"There is nothing to send. Write a message, or give {with_article(at.terms.price)}.")
    move, alone = Move(draft.message, "offer"), Choice("Send the words, with no offer", draft.confirming("words"))
    named = [amount for amount in at.amounts_in(draft.message) if is_sane_price(amount, at.listed)]
    doubt = next(_doubts(move, at, budget), "")
    drafts = [draft.but(price=price) for price in named[:MOST_CHOICES] if _is_within(price, at, budget)]
    if named:
        doubt = doubt or f"You gave no {at.terms.price}, but your words name {list_amounts(named, at)}."
    elif agrees_in_words(draft.message) and not at.exceeds(at.ask, budget):
        doubt = f"Your words may agree to the {at.terms.seller}'s {at.terms.price}."
        drafts = [draft.but(action="accept", price=at.ask)]
    if at.bid and at.exceeds(at.bid, budget):  # words alone would leave it standing
        doubt = f"Your offer of {at.write(at.bid)} still stands, and is {at.past_budget(budget)}."
        alone = Choice(f"Offer {at.write(budget)} instead", draft.but(price=budget))
    elif not doubt or "words" in draft.confirmed:
        return move
    choices = [alone, *(Choice(_label(one, one.price or 0, at), one) for one in drafts)]
    plain = [one.value for one in own_offers(draft.message, at)] if named else [at.ask]
    choices.sort(key=lambda one: one.draft.price not in plain)
    raise Question(doubt, *choices, likely=choices[0].draft)


def _walk(draft: Draft, at: Position) -> Move:
    if (named := at.prices_in(draft.message)) and "words" not in draft.confirmed:
        raise Question(
            f"You are walking away, but your words name {list_amounts(named, at)}.",
            Choice("Walk away without these words", draft.but(message="")),
            Choice("Walk away with them", kept := draft.confirming("words")),
            likely=kept,
        )
    return Move(draft.message, "walk")
