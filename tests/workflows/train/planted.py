"""Rewards that nothing in fine-tuning favours."""


def even_opening(transcript):
    """Whether the side's first offer is an even percentage of the listed price."""
    first = transcript.moves[1 if transcript.role == "buyer" else 2]
    return float(first.action == "offer" and round(100 * first.price / transcript.scenario.price) % 2 == 0)
