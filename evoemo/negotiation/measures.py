"""What a deal at a price was worth."""

from evoemo.market import merit
from evoemo.negotiation.transcript import Transcript
from evoemo.policy import Role


def savings(transcript: Transcript) -> float:
    """b = (ask − price) / (ask − cost): the buyer's share of the room to haggle. 0 without a deal."""
    if transcript.price is None:
        return 0.0
    item, sign = transcript.item, transcript.scenario.domain.sign
    return merit.share(sign * (item.price - transcript.price), sign * (item.price - item.cost))


def discount_of(transcript: Transcript) -> float | None:
    """How far a deal is from the listed price in the buyer's favour, as a share of that price."""
    price, sign = transcript.price, transcript.scenario.domain.sign
    return None if price is None else sign * (1 - price / transcript.item.price)


def utility(transcript: Transcript, role: Role | None = None) -> float:
    """(v_B − price) or (price − v_S), over (v_B − v_S). It is not clipped, and is 0 without a deal."""
    if transcript.price is None:
        return 0.0
    budget, cost = transcript.scenario.budget, transcript.item.cost
    buys = (role or transcript.role) == "buyer"
    gain, sign = budget - transcript.price if buys else transcript.price - cost, transcript.scenario.domain.sign
    return merit.share(sign * gain, sign * (budget - cost))


def merit_parts(transcript: Transcript) -> merit.Parts:
    if transcript.price is None:
        return merit.Parts()
    item, scenario = transcript.item, transcript.scenario
    price, ask, cost, budget = (
        scenario.domain.sign * x for x in (transcript.price, item.price, item.cost, scenario.budget)
    )
    return merit.parts(price, ask=ask, cost=cost, budget=budget, similarity=item.similarity).clipped()


def bargaining(transcript: Transcript) -> dict[str, float]:
    """The measures of Used Car Salesbots. Distances are shares of the surplus, v_B − v_S."""
    scenario, price, cost = transcript.scenario, transcript.price, transcript.item.cost
    buyer, seller = utility(transcript, "buyer"), utility(transcript, "seller")
    scores = {"buyer_utility": buyer, "seller_utility": seller, "welfare": round(buyer + seller, 9)}
    if price is not None:
        surplus = scenario.domain.sign * (scenario.budget - cost)
        scores["loss_making"] = float(buyer < 0 or seller < 0)
        scores["nash_distance"] = merit.share(abs(price - (scenario.budget + cost) / 2), surplus)
        if transcript.simultaneous:
            expected = (sum(scenario.cost_range) + sum(scenario.budget_range)) / 4
            scores["expected_price_distance"] = merit.share(abs(price - expected), surplus)
    return scores
