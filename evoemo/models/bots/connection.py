"""The way to a bot's endpoint: its proxy, its certificate, and an answer of bounded size and time."""

import ssl
import time
import zlib
from urllib.parse import urlsplit

import httpx

from evoemo.documents import MB
from evoemo.errors import InputError
from evoemo.models.bots.settings import HttpSettings
from evoemo.models.proxies import proxy_for

MOST_BYTES = MB
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


class TooLarge(Exception):
    pass


def open_client(http: HttpSettings, place: str) -> httpx.Client:
    try:
        trusted = ssl.create_default_context(cafile=http.ca_file) if http.ca_file else httpx.create_ssl_context()
    except OSError as error:
        source = f"{place}.ca_file" if http.ca_file else "SSL_CERT_FILE"
        raise InputError(f"{source} names no readable certificate ({error.strerror}). Give a PEM file.") from None
    try:
        limits = httpx.Limits(max_connections=None)
        return httpx.Client(verify=trusted, proxy=proxy_for(http.url), trust_env=False, limits=limits)
    except (ImportError, ValueError, httpx.InvalidURL):  # their messages may hold the proxy's password
        raise InputError(
            f"{place}.url: the proxy that the environment names can't be used. Add {urlsplit(http.url).hostname} to "
            'NO_PROXY or, for a socks5:// proxy, run: pip install "httpx[socks]".'
        ) from None


def fetch(client: httpx.Client, request: httpx.Request, timeout: float) -> tuple[httpx.Response, str]:
    """httpx would inflate a whole chunk before its size could be checked."""
    deadline, raw = time.monotonic() + timeout, bytearray()
    response = client.send(request, stream=True)
    try:
        for chunk in response.iter_raw():
            raw += chunk
            if len(raw) > MOST_BYTES:
                raise TooLarge
            if time.monotonic() > deadline:
                raise httpx.ReadTimeout("timed out")
    finally:
        response.close()
    data = _inflate(raw) if response.headers.get("Content-Encoding", "identity").lower() != "identity" else raw
    return response, data.decode(response.encoding or "utf-8", "replace").removeprefix("\ufeff")


def _inflate(raw: bytearray) -> bytes:
    try:
        data = zlib.decompressobj(_GZIP_OR_ZLIB).decompress(raw, MOST_BYTES + 1)
    except zlib.error:
        raise httpx.DecodingError("its Content-Encoding is not gzip") from None
    if len(data) > MOST_BYTES:
        raise TooLarge
    return data


def tls_fault(error: BaseException | None) -> ssl.SSLError | None:
    """One that no retry can mend."""
    while error and not isinstance(error, ssl.SSLError):
        error = error.__cause__ or error.__context__
    if not isinstance(error, ssl.SSLError):
        return None
    plain_http = getattr(error, "reason", "") in ("WRONG_VERSION_NUMBER", "RECORD_LAYER_FAILURE")
    return error if plain_http or isinstance(error, ssl.SSLCertVerificationError) else None
