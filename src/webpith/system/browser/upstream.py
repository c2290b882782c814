"""The gateway's far side: a connection to where the guard routed it."""

import asyncio
import base64
import ssl
from urllib.parse import unquote, urlsplit

from msgspec import Struct
from python_socks import ProxyError, ProxyType
from python_socks.async_.asyncio.v2 import Proxy

from webpith.system.net.guard import Route
from webpith.system.net.messages import connection_error, tls_error
from webpith.system.net.trust import client_context
from webpith.system.net.urls import Url
from webpith.system.settings import Settings

_SECONDS_PER_ADDRESS = 3.0  # before the next one is tried
_PROXIES = {
    "http": (ProxyType.HTTP, 80),
    "https": (ProxyType.HTTP, 443),
    "socks5h": (ProxyType.SOCKS5, 1080),
    "socks4a": (ProxyType.SOCKS4, 1080),
}


class Streams(Struct):
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter
    proxy_headers: list[tuple[str, str]] | None = None
    """Set if the other end is an HTTP proxy, which wants whole URLs, and these headers with each."""


class Upstream:
    """Connects directly or through the user's proxy, and verifies TLS as the HTTP client does."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._context: ssl.SSLContext | None = None
        self._loading = asyncio.Lock()

    async def connect(self, url: Url, route: Route, *, tunnel: bool, tls: bool) -> Streams:
        """Without `tunnel`, an HTTP proxy is sent the request itself: many deny CONNECT to port 80."""
        try:
            streams = await (self._through_proxy(url, route, tunnel) if route.proxy else self._direct(url, route))
            if tls:
                await streams.writer.start_tls(await self._trust(), server_hostname=url.host.rstrip("."))
            return streams
        except ssl.SSLError as error:
            raise tls_error(url.host, getattr(error, "verify_message", None) or "TLS failed") from None
        except (OSError, ProxyError):
            raise connection_error(url, route.proxy) from None

    async def _direct(self, url: Url, route: Route) -> Streams:
        *others, last = map(str, route.addresses)
        for address in others:
            try:
                async with asyncio.timeout(_SECONDS_PER_ADDRESS):
                    return Streams(*await asyncio.open_connection(address, url.port))
            except OSError:
                continue
        return Streams(*await asyncio.open_connection(last, url.port))

    async def _through_proxy(self, url: Url, route: Route, tunnel: bool) -> Streams:
        parts = urlsplit(route.proxy)
        kind, default_port = _PROXIES[parts.scheme]
        host, port = parts.hostname or "", parts.port or default_port
        user, password = unquote(parts.username or ""), unquote(parts.password or "")
        trust = await self._trust() if parts.scheme == "https" else None
        if kind == ProxyType.HTTP and not tunnel:
            login = [("Proxy-Authorization", basic(user, password))] if user else []
            return Streams(*await asyncio.open_connection(host, port, ssl=trust), login)
        proxy = Proxy(kind, host, port, user or None, password if user else None, rdns=True, proxy_ssl=trust)
        stream = await proxy.connect(url.host, url.port)
        return Streams(stream.reader, stream.writer)

    async def _trust(self) -> ssl.SSLContext:
        async with self._loading:
            self._context = self._context or await asyncio.to_thread(client_context, self._settings)
        return self._context


def basic(user: str, password: str) -> str:
    return "Basic " + base64.b64encode(f"{user}:{password}".encode()).decode()
