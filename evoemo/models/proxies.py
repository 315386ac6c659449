"""Which proxy an address gets. httpx would send even a loopback address to one, with its key."""

import os
from ipaddress import ip_address
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass


def proxy_for(url: str) -> str | None:
    parts, proxies = urlsplit(url), getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    if not proxy or _is_loopback(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"


def keep_off_proxy(url: str) -> None:
    """For litellm, whose clients take their proxies from the environment alone."""
    host, proxies = urlsplit(url).hostname or "", getproxies()
    if proxies.keys() - {"no"} and _is_loopback(host) and not proxy_bypass(host):
        os.environ["no_proxy"] = ",".join(filter(None, [proxies.get("no"), host]))


def _is_loopback(host: str) -> bool:
    try:
        return (address := ip_address(host)).is_loopback or address.is_unspecified
    except ValueError:
        return f".{host}".removesuffix(".").endswith(".localhost")
