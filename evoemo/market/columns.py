"""What a domain calls the columns of a table."""

from evoemo.domain import Domain
from evoemo.market.corpus import DIALOGUE_FIELDS
from evoemo.market.currencies import CURRENCY_COLUMN
from evoemo.market.listing import AMOUNTS, TEXTS
from evoemo.market.tables import Layout, plain_name

COLUMNS = (*TEXTS, *AMOUNTS, "cost_range", "budget_range")
_REQUIRED = (("title",), ("price", "budget_high", "budget_range"))
_SALESBOTS = {  # the names in the published scenarios of Used Car Salesbots
    "product_name": "title",
    "product_description": "description",
    "seller_res_price_range": "cost_range",
    "buyer_res_price_range": "budget_range",
}


def column_names(domain: Domain) -> dict[str, str]:
    """The domain's name for each of the marketplace's."""
    names = {name: name for name in COLUMNS}
    if domain.is_marketplace:
        return names
    buyer, seller = plain_name(domain.buyer), plain_name(domain.seller)
    names |= {"price": f"{seller}_opening", "target": f"{buyer}_target"}
    names |= {"buyer_persona": f"{buyer}_persona", "seller_persona": f"{seller}_persona"}
    for ending in ("", "_low", "_high", "_range"):
        names |= {f"cost{ending}": f"{seller}_limit{ending}", f"budget{ending}": f"{buyer}_limit{ending}"}
    return names


def column_aliases(domain: Domain) -> dict[str, str]:
    """The marketplace's name for each other that a table may have."""
    if domain.is_marketplace:
        return _SALESBOTS
    quantity = plain_name(domain.quantity)
    openings = (quantity, quantity.rpartition("_")[2], plain_name(domain.unit), "opening", "opening_offer", "offer")
    aliases = dict.fromkeys(filter(None, openings), "price") | {plain_name(domain.scenario): "title"}
    aliases = {alias: ours for alias, ours in aliases.items() if alias not in COLUMNS}
    return aliases | {own: ours for ours, own in column_names(domain).items()}


def table_layout(domain: Domain, renamed: dict[str, str]) -> Layout:
    """`renamed` has the file's name for some of the domain's."""
    aliases, names = column_aliases(domain), column_names(domain)
    price, example = names["price"], "list_price" if domain.is_marketplace else "NAME"
    return Layout(
        domain.scenario,
        (*COLUMNS, *DIALOGUE_FIELDS * domain.is_marketplace),
        _REQUIRED if domain.is_marketplace else (("title",), ("price",)),
        aliases,
        {aliases.get(own, own): theirs for own, theirs in renamed.items()},
        f"Add a header such as title,{price}, or give the file's own names, as in --set columns.{price}={example}.",
        names,
        CURRENCY_COLUMN,
    )
