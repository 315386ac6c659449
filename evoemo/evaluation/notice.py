"""What paid work says before its first call: its estimate and its cap."""

from evoemo.errors import log
from evoemo.evaluation.cost import unpriced_models
from evoemo.experiment.schema import Experiment
from evoemo.text import spend


def announce_cost(what: str, experiment: Experiment, dollars: float, spent: float = 0, generation: float = 0) -> None:
    """`dollars` leaves out the models of unknown price, and so does `generation`, the cost of one."""
    cap = experiment.limits.dollars
    log.info("%s%s", f"{what} should cost about {spend(dollars)}. " * bool(dollars), describe_cap(experiment, spent))
    if cap and dollars > cap - spent:
        part, cost = ("one generation", generation) if generation > cap - spent else (what.lower(), dollars)
        log.warning(
            "limits.dollars is too small a budget for %s, at about %s. It will stop at the cap, and can go on with a "
            "higher one.",
            *(part, spend(cost)),
        )


def describe_cap(experiment: Experiment, spent: float = 0) -> str:
    cap, so_far = experiment.limits.dollars, f", of which {spend(spent)} is spent" * bool(spent)
    sentences = [f"The cap is {spend(cap)} (limits.dollars){so_far}." if cap else "There is no cap (limits.dollars)."]
    for place, model in unpriced_models(experiment).items():
        sentences.append(f"The price of {model} is unknown, so no estimate or cap covers it. Give it as {place}.price.")
    return " ".join(sentences)
