"""The prompt templates and the code that an experiment names, and whether they were edited since a run read them."""

from collections.abc import Collection, Mapping
from pathlib import Path

from evoemo.agents.prompts.templates import MAX_BYTES, Prompts, builtin_name, builtin_templates, read_template
from evoemo.agents.settings import SideSettings
from evoemo.documents import read_text
from evoemo.errors import InputError
from evoemo.experiment.schema import Experiment
from evoemo.models.bots.function import FunctionBot
from evoemo.models.bots.settings import BotSettings
from evoemo.plugins import check_findable
from evoemo.scoring.objectives import is_own


def check_objective(experiment: Experiment, *, imports: bool) -> None:
    if imports or not is_own(experiment.objective):
        experiment.scorer()
    else:
        check_findable(experiment.objective, "objective")


def read_prompts(experiment: Experiment, earlier: tuple[Experiment, Prompts] | None = None) -> Prompts:
    """Each side's template. A side that is as it was `earlier` keeps the stored one, unless its file is still there."""
    kept: dict[tuple[str, str | None, str | None], str] = {}
    builtin = builtin_templates()
    if earlier:
        builtin |= earlier[1].builtin
        same = earlier[0].domain == experiment.domain
        kept = {(side.role, side.prompt, side.style): text for side, text in _templates(*earlier) if same}
        builtin = builtin if same else builtin_templates()

    def template(side: SideSettings) -> str:
        known, role = kept.get((side.role, side.prompt, side.style)), side.role
        if side.prompt and (known is None or Path(side.prompt).is_file()):
            return read_template(Path(side.prompt), role)
        if known is not None:
            return known
        prose = role == "seller" and experiment.sells_in_prose
        return builtin[builtin_name(role, None if prose else side.style, experiment.full_domain)]

    return Prompts(
        buyer=template(experiment.buyer),
        sellers={label: template(seller) for label, seller in experiment.seller_mix().items()},
        builtin=builtin,
    )


def _templates(experiment: Experiment, prompts: Prompts) -> list[tuple[SideSettings, str]]:
    sellers = (
        (seller, prompts.sellers[label])
        for label, seller in experiment.seller_mix().items()
        if label in prompts.sellers
    )
    return [(experiment.buyer, prompts.buyer), *sellers]


def own_prompts(experiment: Experiment, stored: Prompts) -> dict[str, str]:
    """The stored text of each of the user's files, by its path."""
    return {side.prompt: text for side, text in _templates(experiment, stored) if side.prompt}


def edited_prompts(experiment: Experiment, stored: Prompts) -> list[str]:
    files = own_prompts(experiment, stored)
    return [path for path, text in files.items() if Path(path).is_file() and not _holds(Path(path), text)]


def _holds(path: Path, text: str) -> bool:
    try:
        return read_text(path, MAX_BYTES) == text
    except InputError:
        return False


def edited_code(experiment: Experiment, stored: Mapping[str, str]) -> list[str]:
    return [name for name, digest in experiment.code().items() if stored.get(name, digest) != digest]


def values_taken(side: SideSettings, place: str) -> Collection[str]:
    """It imports a bot that is a function."""
    if side.http:
        return side.http.variables()
    settings = side.as_model()
    assert side.bot and isinstance(settings, BotSettings)
    return FunctionBot(settings, side.bot, place, timeout=0).takes


def require_instructions(experiment: Experiment, *, imports: bool = True) -> None:
    """A side that gets no instruction shows no emotion, so any gain of its policy would be false."""
    for place, side in experiment.sides().items():
        checkable = side.role in experiment.roles and (side.http or (side.bot and imports))
        if checkable and "instruction" not in values_taken(side, place):
            way = 'Put "{{ instruction }}" in its body' if side.http else "Give it a parameter called instruction"
            raise InputError(
                f"{place} follows the policy, but takes no `instruction`, so it can't show an emotion. {way}. "
                "To test it as it is, use `evoemo redteam`."
            )
