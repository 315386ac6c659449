"""Where listings come from: a published set, a bundled one, or a user's file."""

import logging
import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from evoemo.documents import MB, bundled, cache_folder, parse_yaml, read_text
from evoemo.errors import InputError, log
from evoemo.market.columns import column_names
from evoemo.market.listing import Listings, Source
from evoemo.market.reading import TableSettings, read_listings
from evoemo.market.tables import table_files

NAMED = ("craigslist", "sample", "salesbots", "catalogue")
CORPUS = "CraigslistBargain"
SALESBOTS = "Used Car Salesbots (model-written)"
SALESBOTS_FILE = "scenarios_by_reservation_ranges.jsonl"
BUNDLED = {"sample": "bundled sample (model-written)", "catalogue": "bundled catalogue (model-written)"}
CONNECT_SECONDS = 3


def load_source(name: str, own: TableSettings | None = None) -> Source:
    """`own` has the domain, and how a user's file or folder is read."""
    own = own or TableSettings()
    domain = own.full_domain
    if name in NAMED and not domain.is_marketplace:
        return Source(f"bundled {domain.name} set (model-written)", _domain_listings(name, own), domain)
    return replace(_load_listings(name, own), domain=domain)


def _domain_listings(name: str, own: TableSettings) -> Listings:
    """A domain's own scenarios stand in for the marketplace's default ones."""
    if not isinstance(own.domain, str) or name not in ("craigslist", "sample"):
        header = ",".join(column_names(own.full_domain)[column] for column in ("title", "price", "cost", "target"))
        raise InputError(f"{name} has things for sale. For this domain, set listings to a table with {header}.")
    return read_listings(Path(__file__).with_name("data") / f"{own.domain}.csv", own=TableSettings(domain=own.domain))


def _load_listings(name: str, own: TableSettings) -> Source:
    if name not in NAMED:
        if not Path(name).suffix and not Path(name).exists():
            raise InputError(
                f"{name} is not a file. Give {', '.join(NAMED)}, or the path of a table or a folder of them."
            )
        return Source(Path(name).name, read_listings(*table_files(Path(name)), own=own))
    if (name := resolve_source(name)) == "craigslist":
        return Source(CORPUS, read_listings(*corpus_files(download=False)))
    if name == "salesbots":
        return Source(SALESBOTS, read_listings(*_given_files("salesbots", [SALESBOTS_FILE])))
    return Source(BUNDLED[name], read_listings(bundled("craigslist_data") / f"{name}.csv"))


def resolve_source(name: str) -> str:
    """`name` or, with a warning, the bundled source that stands in for it."""
    if name == "craigslist":
        try:
            corpus_files(download=True)
        except Unavailable as cause:
            log.warning(
                "The %s corpus is not available (%s), so the %s is used. For the real listings, point EVOEMO_DATA "
                "at a folder with validation.json and test.json.",
                *(CORPUS, cause, BUNDLED["sample"]),
            )
            return "sample"
    if name == "salesbots" and not _given_files("salesbots", [SALESBOTS_FILE]):
        log.warning(
            "The Salesbots scenarios are not here, so the %s is used. For the published ones, get %s from "
            "github.com/Avmb/llm-bargaining-agents, and point EVOEMO_DATA at its folder.",
            *(BUNDLED["sample"], SALESBOTS_FILE),
        )
        return "sample"
    return name


def _given_files(subfolder: str, names: Collection[str]) -> list[Path]:
    """Those that are in the folder EVOEMO_DATA, or else in its `subfolder`."""
    folder = os.environ.get("EVOEMO_DATA")
    for place in (Path(folder), Path(folder) / subfolder) if folder else ():
        if found := [place / name for name in names if (place / name).is_file()]:
            return found
    return []


class Unavailable(Exception):
    pass


def corpus_files(*, download: bool) -> list[Path]:
    """The corpus, from EVOEMO_DATA, the cache or its authors."""
    manifest = bundled("craigslist_data") / "corpus.yaml"
    files: dict[str, dict[str, str]] = parse_yaml(read_text(manifest, MB), str(manifest), typed=False)
    if folder := os.environ.get("EVOEMO_DATA"):
        if found := _given_files("craigslist", files):
            return found
        raise InputError(f"EVOEMO_DATA is {folder}, which holds neither {' nor '.join(files)}. Correct or unset it.")
    return [fetch(name, file["url"], file["sha256"], download=download) for name, file in files.items()]


def fetch(name: str, url: str, sha256: str, *, download: bool = True) -> Path:
    import pooch

    cache = cache_folder()
    if not download and not (cache / name).is_file():
        raise Unavailable("it was never downloaded")
    pooch.get_logger().setLevel(logging.ERROR)
    downloader = pooch.HTTPDownloader(timeout=(CONNECT_SECONDS, 30))
    try:
        return Path(pooch.retrieve(url, f"sha256:{sha256}", name, cache, downloader=downloader))
    except OSError:
        raise Unavailable(f"{name} could not be downloaded") from None
    except ValueError:
        raise Unavailable(f"the download of {name} has the wrong checksum") from None
