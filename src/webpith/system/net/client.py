"""The HTTP client: redirects, cookies, credentials, size limits and retries, all behind the guard."""

import base64
import logging
import re
import time
import zlib
from collections import defaultdict
from typing import Any

import wreq
from wreq import exceptions

from webpith import __version__
from webpith.errors import WebpithError
from webpith.system.settings import Settings

from .body import read_body
from .connections import Connections
from .credentials import Credentials, same_origin
from .guard import Guard, Route
from .messages import DOCUMENT_MAGIC, MAX_REDIRECTS, Request, Response, connection_error, tls_error
from .retry import once_before, retrying
from .secrets import Secrets, is_signed, secret_values, without_signature
from .urls import Url, parse_url

_REDIRECTS = {301, 302, 303, 307, 308}
_API_HEADERS = {"accept": "*/*", "accept-encoding": "gzip, deflate, br, zstd"}
_SYNTAX_FAULT = re.compile(r"Error\(Parse\(|Error\(Body, Custom \{ kind: Invalid")
_WREQ_ERRORS = tuple(getattr(exceptions, name) for name in exceptions.__all__)

log = logging.getLogger(__name__)


class Client:
    """Sends every HTTP request but the browser's. It follows redirects itself, so the guard sees each hop."""

    def __init__(self, settings: Settings, guard: Guard, secrets: Secrets) -> None:
        self.credentials = Credentials(settings)
        self.user_agent = f"webpith/{__version__} ({settings.contact or 'a local web reader for coding agents'})"
        self._settings = settings
        self._guard = guard
        self._secrets = secrets
        self._connections = Connections(settings)
        self._jars: defaultdict[str, wreq.Jar] = defaultdict(wreq.Jar)

    def new_jar(self) -> wreq.Jar:
        return wreq.Jar()

    def jar(self, name: str) -> wreq.Jar:
        """The cookies of the requests that give this name as their `jar`."""
        return self._jars[name]

    def close(self) -> None:
        self._connections.close()

    async def send(self, request: Request, retry_until: float | None = None) -> Response:
        """Return the response, whatever its status. The caller owns the deadline.

        With `retry_until`, a `time.monotonic` moment, a transient failure gets one more try if its wait fits.
        """
        refused: list[Response] = []

        async def attempt() -> Response:
            refused.clear()
            if (response := await self._follow(request)).status >= 400:
                refused.append(response)
                raise response.error()
            return response

        try:
            return await retrying(attempt, once_before(retry_until))
        except WebpithError:
            if refused:
                return refused[0]
            raise

    async def _follow(self, request: Request) -> Response:
        first = url = parse_url(request.url) if isinstance(request.url, str) else request.url
        self._secrets.refuse(first.href)
        jar = self._jars[request.jar] if isinstance(request.jar, str) else request.jar or wreq.Jar()
        for name, value in request.cookies.items():
            jar.add(f"{name}={value}; Path=/", first.href)
        own = dict(request.credentials)
        if first.login and not request.anonymous:
            own["authorization"] = "Basic " + base64.b64encode(":".join(first.login).encode()).decode()
        method, private, sent = request.method, False, set[str]()
        seeded = set[tuple[str, str]]()
        trusted: dict[str, Url] = {}  # the origin at which each host was first sent the user's credentials

        for _ in range(MAX_REDIRECTS + 1):
            if request.before_hop:
                await request.before_hop(url)
            at_home = same_origin(first, url)
            route = await self._guard.route(url.scheme, url.host, url.port, configured=request.configured and at_home)
            credentials = {name.lower(): value for name, value in own.items() if at_home}
            access = None if request.anonymous else self.credentials.for_url(url, private_host=route.private)
            if access and same_origin(trusted.setdefault(url.host, url), url):
                credentials = {name.lower(): value.strip() for name, value in access.headers.items()} | credentials
                for name, value in access.cookies.items():
                    if (url.host, name) not in seeded:  # after that, the server may have renewed it
                        jar.add(f"{name}={value.strip()}; Path=/", url.href)
                        seeded.add((url.host, name))
                sent.update(secret_values(access.cookies.items()))
                private = True
            elif url.host in trusted:
                jar, seeded = wreq.Jar(), set()  # cookies know no ports, and would follow to this other origin
            private = private or route.private or bool(credentials) or is_signed(url.query)
            sent.update(secret_values(credentials.items()))

            response = await self._exchange(request, method, url, route, credentials, jar)
            location = response.headers.get("location")
            if not (request.follow and location and response.status in _REDIRECTS):
                # A signed link that the server handed out is a credential that the caller never had.
                address = url.href if url.query == first.query else without_signature(url.href)
                response.url, response.private = self._secrets.redact(address), private
                if (trusted or sent) and not response.body.startswith(DOCUMENT_MAGIC):
                    response.body = self._secrets.scrub(response.body, [*sent, *(first.login or ())[1:]])
                return response
            url = parse_url(location, base=url.href)
            method = method if response.status in (307, 308) else "GET"
        message = f"More than {MAX_REDIRECTS} redirects."
        raise WebpithError("too_many_redirects", message, "The site may need a login or a browser.")

    async def _exchange(
        self, request: Request, method: str, url: Url, route: Route, credentials: dict[str, str], jar: wreq.Jar
    ) -> Response:
        headers = {} if request.as_browser else {"user-agent": self.user_agent, **_API_HEADERS}
        headers |= {name.lower(): value for name, value in request.headers.items()} | credentials
        options: dict[str, Any] = {"headers": headers, "default_headers": request.as_browser, "cookie_provider": jar}
        if method == "POST":
            options |= {"json": request.json} if request.form is None else {"form": dict(request.form)}
        profile, system = request.profile or self._settings.profile, request.os or self._settings.os
        started = time.monotonic()
        try:
            client = await self._connections.client(url.scheme, url.host, route, profile, system)
            async with client.request(getattr(wreq.Method, method), url.href, **options) as reply:
                received: dict[str, str] = {}
                for raw_name, raw_value in reply.headers:
                    name, value = bytes(raw_name).decode(), bytes(raw_value).decode(errors="replace")
                    received[name] = f"{received[name]}, {value}" if name in received and name != "location" else value
                response = Response(url.href, reply.status.as_int(), received, b"")
                if response.status not in _REDIRECTS or "location" not in received:
                    coding = received.get("content-encoding", "")
                    response.body, response.truncated = await read_body(reply, coding, request.max_bytes)
        except (*_WREQ_ERRORS, zlib.error) as error:
            log.debug("%s %s failed in %.3f s: %s", method, url, time.monotonic() - started, error)
            raise _translate(error, url, route) from None
        seconds = time.monotonic() - started
        log.debug("%s %s: %d, %d bytes in %.3f s", method, url, response.status, len(response.body), seconds)
        return response


def _translate(error: Exception, url: Url, route: Route) -> WebpithError:
    # wreq reports a failed handshake as a connection error; only BoringSSL's reason tells them apart.
    tls_reason = re.search(r'library: "SSL routines".*?reason: "(\w+)"', str(error))
    if tls_reason or isinstance(error, exceptions.TlsError):
        return tls_error(url.host, tls_reason[1] if tls_reason else "TLS failed")
    if isinstance(error, exceptions.BuilderError):
        return WebpithError("invalid_url", "The address or a header can't be sent.", "Check its characters.")
    if isinstance(error, exceptions.TimeoutError):
        return WebpithError("timeout", f"{url.host} did not answer.", "Try again later.", phase="connect")
    if isinstance(error, exceptions.ProxyConnectionError | exceptions.ConnectionError):
        return connection_error(url, route.proxy)
    if _SYNTAX_FAULT.search(str(error)):  # wreq has one class for these and for a connection that ends early
        return WebpithError("malformed_reply", f"The reply from {url.host} is not valid HTTP.")
    return WebpithError("broken_reply", f"The reply from {url.host} broke off, or is damaged.")
