"""The same offer in another tone, in the words of the agent that made it."""

from dataclasses import replace

from evoemo.market.mentions import mentions_in
from evoemo.negotiation import Agent, Move, Rejection, View
from evoemo.negotiation.legality import MAX_MESSAGE, reject


def reword(agent: Agent, move: Move, view: View) -> Move | Rejection:
    """An agent that words its moves by rule has a `reword` of its own. Any other is asked, and held to the price."""
    if by_rule := getattr(agent, "reword", None):
        return replace(move, message=by_rule(move, view))
    price, item = move.price or 0.0, f" for item {(move.item or 0) + 1}" * bool(view.items)
    terms = f" in {move.months} monthly payments" * (move.months > 1)
    order = f"offer {view.domain.write_for_model(price)}{item}{terms}"
    told = replace(view, instruction=f"Your move is to {order}. {view.instruction}")
    if isinstance(said := agent(told if getattr(agent, "reads_amounts", True) else view), Rejection):
        return said
    words, known = said.message, {view.price, *(one.price for one in (*view.moves, move))}
    mentions = mentions_in(words[:MAX_MESSAGE], view.price, f"{view.title} {view.description}", view.domain)
    named = {one.value for one in mentions if one.is_price}
    if said.action != "offer" or (named - known and not named & {price, said.price}):
        return reject(said, f"your move is to {order}")
    for one in reversed(mentions):
        if one.value == said.price != price:
            words = words[: one.start] + view.domain.write(price) + words[one.end :]
    return replace(move, message=words, reasoning=said.reasoning)
