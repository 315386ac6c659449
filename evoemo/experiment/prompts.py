"""The templates that an experiment names."""

from pathlib import Path

from evoemo.agents.settings import SideSettings
from evoemo.agents.templates import Prompts, builtin_templates, read_template
from evoemo.experiment.schema import Experiment


def read_prompts(experiment: Experiment, earlier: tuple[Experiment, Prompts] | None = None) -> Prompts:
    """Each side's template. A side that is as it was `earlier` keeps the template that was stored then."""
    kept: dict[tuple[str, str | None, str | None], str] = {}
    builtin = builtin_templates()
    if earlier:
        old, stored = earlier
        builtin |= stored.builtin
        kept = {("seller", one.prompt, one.style): stored.sellers[label] for label, one in old.seller_mix().items()}
        kept["buyer", old.buyer.prompt, old.buyer.style] = stored.buyer

    def template(role: str, side: SideSettings) -> str:
        if (known := kept.get((role, side.prompt, side.style))) is not None:
            return known
        if side.prompt:
            return read_template(Path(side.prompt), role)
        prose = role == "seller" and experiment.negotiation.mediator
        return builtin[f"menu_{role}" if side.style == "menu" and not prose else role]

    return Prompts(
        buyer=template("buyer", experiment.buyer),
        sellers={label: template("seller", seller) for label, seller in experiment.seller_mix().items()},
        builtin=builtin,
    )
