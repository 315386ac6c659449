"""What only the marketplace has, and what only English."""

from collections.abc import Iterator

from evoemo.domain.notation import name_language
from evoemo.games.settings import GameSettings

_CHAT = "Give it a larger model, or set {0}.play: chat and {0}.replies: json."


def domain_conflicts(settings: GameSettings) -> Iterator[str]:
    domain, market = settings.full_domain, settings.market
    for place, side in settings.sides().items():
        if side.style in ("menu", "compact") and not domain.is_english:
            plays = "plays from a menu of English phrases" if side.style == "menu" else "replies in the compact format"
            yield f"The {place} {plays}, so it can't write {name_language(domain.language)}. {_CHAT.format(place)}"
        if side.style == "compact" and not domain.is_marketplace:
            yield f"The compact format is for things on sale. For this domain, set {place}.replies: json."
    if not domain.is_marketplace:
        regimes = [name for name in market.regime if name not in ("vanilla", "deceptive")]
        for used in (*(f"the regime {name}" for name in regimes), *["market.products"] * market.has_substitutes):
            yield f"Only the marketplace has {used}. Leave it out, or the domain."
        if settings.objective == "merit":
            yield "MERIT scores a purchase. For this domain, set objective to savings, share or utility."
