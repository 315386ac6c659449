"""Where listings come from: the corpus, the bundled sample, or a user's file."""

import logging
import os
from pathlib import Path

from evoemo.documents import MB, bundled, parse_yaml, read_text
from evoemo.errors import InputError
from evoemo.market.listing import Source
from evoemo.market.reading import read_listings

NAMED = ("craigslist", "sample")
CORPUS = "CraigslistBargain"
SAMPLE = "bundled sample (model-written)"
CONNECT_SECONDS = 3
log = logging.getLogger(__name__)


def load_source(name: str) -> Source:
    if name not in NAMED:
        return Source(Path(name).name, read_listings(Path(name)))
    if name == "craigslist":
        try:
            return Source(CORPUS, read_listings(*corpus_files(download=True)))
        except Unavailable as cause:
            log.warning(
                "The %s corpus is not available (%s), so the %s is used. For the real listings, point EVOEMO_DATA "
                "at a folder with validation.json and test.json.",
                *(CORPUS, cause, SAMPLE),
            )
    return Source(SAMPLE, read_listings(bundled("craigslist_data") / "sample.csv"))


class Unavailable(Exception):
    pass


def corpus_files(*, download: bool) -> list[Path]:
    """The corpus, from EVOEMO_DATA, the cache or its authors."""
    manifest = bundled("craigslist_data") / "corpus.yaml"
    files: dict[str, dict[str, str]] = parse_yaml(read_text(manifest, MB), str(manifest), typed=False)
    if folder := os.environ.get("EVOEMO_DATA"):
        for place in (Path(folder), Path(folder) / "craigslist"):
            if found := [place / name for name in files if (place / name).is_file()]:
                return found
        raise InputError(f"EVOEMO_DATA is {folder}, which holds neither {' nor '.join(files)}. Correct or unset it.")
    return [fetch(name, file["url"], file["sha256"], download=download) for name, file in files.items()]


def fetch(name: str, url: str, sha256: str, *, download: bool = True) -> Path:
    import pooch

    cache = Path(os.environ.get("EVOEMO_CACHE") or pooch.os_cache("evoemo"))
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
