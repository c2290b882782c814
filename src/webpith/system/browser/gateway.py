"""The browser's only way out: an HTTP proxy on loopback that asks the guard about every connection.

Each page has a password of its own, so other local users can't use the gateway, and it knows whose request it carries.
TLS passes through untouched, with two exceptions in which the gateway verifies the server and relays the request
itself: a host that is to get the user's credentials, which so never enter the browser, and a certificate authority
(CA) of the user's, which Chromium can't be given.
"""

import asyncio
from contextlib import suppress
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct

from webpith.errors import WebpithError
from webpith.system.net.credentials import Credentials, same_origin
from webpith.system.net.guard import Guard
from webpith.system.net.logins import Cookie, Login, cookie_values
from webpith.system.net.messages import connection_error
from webpith.system.net.secrets import secret_values
from webpith.system.net.urls import Url, parse_url
from webpith.system.settings import HostAccess, Settings

from .certificate import new_identity
from .proxy_session import USER, ProxySession
from .upstream import Streams, Upstream, basic

_HEAD_BYTES = 256 * 1024  # Chromium's own limit
_HEAD_SECONDS = 10.0
_HOP_HEADERS = ("connection", "keep-alive", "proxy-connection", "proxy-authorization")
# A full Chromium asks these from within a page's context, whatever its switches say.
_MAKERS_HOSTS = ("connectivitycheck.gstatic.com", "content-autofill.googleapis.com", "edge-http.microsoft.com")
_WHO_ARE_YOU = (
    b'HTTP/1.1 407 Proxy Authentication Required\r\nProxy-Authenticate: Basic realm="webpith"\r\n'
    b"Content-Length: 0\r\nConnection: close\r\n\r\n"
)


class Head(Struct):
    """The first line and the headers of a request or a response."""

    line: str
    headers: list[tuple[str, str]]

    @classmethod
    async def read(cls, reader: asyncio.StreamReader) -> Self:
        lines, size = list[str](), 0
        while line := (await reader.readuntil(b"\n")).decode("latin-1").rstrip("\r\n"):
            lines.append(line)
            if (size := size + len(line)) > _HEAD_BYTES:
                raise ValueError("the head is too long")
        first, *rest = lines
        return cls(first, [(name, value.strip(" \t")) for name, _, value in (line.partition(":") for line in rest)])

    def get(self, name: str) -> str:
        return next((value for known, value in self.headers if known.lower() == name), "")

    def drop(self, *names: str) -> None:
        self.headers = [(name, value) for name, value in self.headers if name.lower() not in names]

    def set(self, name: str, value: str) -> None:
        self.drop(name.lower())
        self.headers.append((name, value.encode().decode("latin-1")))

    def make_last(self) -> None:
        """One exchange a connection, so that every request's head comes past the gateway."""
        self.drop(*_HOP_HEADERS)
        self.set("Connection", "Upgrade" if self.get("upgrade").lower() == "websocket" else "close")

    def encode(self) -> bytes:
        return "\r\n".join([self.line, *(": ".join(header) for header in self.headers), "", ""]).encode("latin-1")


class Gateway:
    """The proxy server. It admits pages by their sessions' passwords, and adds the user's credentials."""

    address: str
    _server: asyncio.Server

    def __init__(self, settings: Settings, guard: Guard, credentials: Credentials) -> None:
        self._guard = guard
        self._credentials = credentials
        self._upstream = Upstream(settings)
        self._identity, self.key_digest = new_identity()
        self._sessions: dict[str, ProxySession] = {}
        self._connections: set[asyncio.Task[None]] = set()
        self.has_own_ca = bool(settings.ca_file or settings.ca_dir)
        self.verifies_all = False
        """Turned on when Chromium meets a CA that it does not know, and the user has named some."""

    async def start(self) -> None:
        self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0, limit=_HEAD_BYTES, backlog=512)
        self.address = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"

    def close(self) -> None:
        self._server.close()
        for connection in self._connections:
            connection.cancel()

    def admit(self, session: ProxySession) -> None:
        self._sessions[basic(USER, session.password)] = session

    def revoke(self, session: ProxySession) -> None:
        """Cut a page off at once."""
        self._sessions.pop(basic(USER, session.password), None)
        for connection in session.connections:
            connection.cancel()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._serve(Streams(reader, writer)))
        self._connections.add(task)
        task.add_done_callback(self._connections.discard)
        task.add_done_callback(lambda _: writer.transport.abort() if task.cancelled() else writer.close())

    async def _serve(self, browser: Streams) -> None:
        with suppress(OSError, EOFError, ValueError, asyncio.LimitOverrunError, WebpithError):
            async with asyncio.timeout(_HEAD_SECONDS):
                head = await Head.read(browser.reader)
            session = self._sessions.get(head.get("proxy-authorization"))
            if session is None:
                browser.writer.write(_WHO_ARE_YOU)
                return
            if task := asyncio.current_task():
                session.connections.add(task)
                task.add_done_callback(session.connections.discard)
            method, target, _ = head.line.split(" ")
            if method == "CONNECT":
                url = parse_url(f"https://{target}")
                is_plain = url.port == 80 or (url.host, url.port) in session.plain
                url = parse_url(f"http://{target}") if is_plain else url
            else:
                url = parse_url("/".join(target.split("/", 3)[:3]))
                session.plain.add((url.host, url.port))
            if url.host in _MAKERS_HOSTS and url.host != session.url.host:
                return
            try:
                await self._carry(session, browser, url, None if method == "CONNECT" else head)
            except WebpithError as error:
                session.failures[url.host, url.port] = error

    async def _carry(self, session: ProxySession, browser: Streams, url: Url, request: Head | None) -> None:
        """`request` is None for a tunnel."""
        route = await self._guard.route(url.scheme, url.host, url.port)
        access = self._access(session, url, private_host=route.private)
        opens_tls = url.scheme == "https" and (access is not None or self.verifies_all)
        server = await self._upstream.connect(url, route, tunnel=request is None, tls=opens_tls)
        session.failures.pop((url.host, url.port), None)
        session.private |= route.private
        try:
            if request is None:
                browser.writer.write(b"HTTP/1.1 200 OK\r\n\r\n")
                if opens_tls:
                    await browser.writer.start_tls(self._identity)
                if access is None:
                    await _join(browser, server, answers=False)
                    return
                request = await Head.read(browser.reader)
            if access is not None:
                self._authorize(session, request, url, access)
            _address(request, server)
            server.writer.write(request.encode())
            if await _join(browser, server, answers=True) == "407":
                raise connection_error(url, route.proxy)
        finally:
            server.writer.transport.abort()

    def _access(self, session: ProxySession, url: Url, *, private_host: bool) -> HostAccess | None:
        """None if the gateway has no business with the requests to this origin."""
        if session.rules.anonymous:
            return None
        access = self._credentials.configured(url, private_host=private_host)
        if not same_origin(session.homes.get(url.host, url), url) or (
            access and session.rules.acting and not access.act
        ):
            access = None
        if session.url.login and same_origin(session.url, url):
            access = access or HostAccess()
            access = HostAccess({**access.headers, "Authorization": basic(*session.url.login)}, access.cookies)
        if access is not None:
            session.homes.setdefault(url.host, url)
        elif self._login_cookies(session, url) or (session.seeded and url.host == session.url.host):
            return HostAccess()
        return access

    def login_for(self, session: ProxySession, url: Url) -> Login | None:
        return None if session.rules.anonymous else self._credentials.login(url, acting=session.rules.acting)

    def _login_cookies(self, session: ProxySession, url: Url) -> list[Cookie]:
        """A site's own page also takes its cookies to the subdomains that they name, such as that of its API."""
        login = self.login_for(session, url) or self.login_for(session, session.url)
        return login.cookies_for(url) if login else []

    def _authorize(self, session: ProxySession, request: Head, url: Url, access: HostAccess) -> None:
        if session.seeded and not same_origin(session.url, url):  # a browser sends cookies to every port of a host
            others = [pair for pair in request.get("cookie").split("; ") if pair and pair not in session.seeded]
            request.drop("cookie")
            request.headers += [("Cookie", "; ".join(others))] if others else []
        if self._may_carry_credentials(session, request, url):
            path = urlsplit(request.line.split(" ")[1]).path
            cookies = access.cookies | cookie_values(self._login_cookies(session, url), path)
            _add_credentials(session, request, HostAccess(access.headers, cookies))

    def _may_carry_credentials(self, session: ProxySession, request: Head, url: Url) -> bool:
        """A stranger's page may send the browser to the user's host, but not act there in the user's name."""
        relation = request.get("sec-fetch-site")
        if not relation and request.get("origin") and session.page_host not in (url.host, session.url.host):
            return False  # over plain HTTP, browsers do not say that a request is cross-site
        is_visit = request.get("sec-fetch-dest") == "document" and request.line.startswith("GET ")
        is_users_page = session.url.login or self._credentials.for_url(session.url, private_host=True)
        return is_visit or relation == "same-origin" or (bool(is_users_page) and relation != "cross-site")


def _add_credentials(session: ProxySession, request: Head, access: HostAccess) -> None:
    cookies = [request.get("cookie"), *(value for name, value in access.headers.items() if name.lower() == "cookie")]
    renewed = {cookie.partition("=")[0].strip() for cookie in cookies[0].split(";")}
    cookies += [f"{name}={value.strip()}" for name, value in access.cookies.items() if name not in renewed]
    for name, value in access.headers.items():
        request.set(name, value.strip())
    if any(cookies):
        request.set("Cookie", "; ".join(filter(None, cookies)))
    session.private = True
    session.sent.update(
        secret_values([*access.headers.items(), *access.cookies.items()]), (session.url.login or ())[1:]
    )


def _address(request: Head, server: Streams) -> None:
    request.make_last()
    method, target, version = request.line.split(" ")
    if server.proxy_headers is not None:
        request.headers += server.proxy_headers
    elif not target.startswith("/"):
        request.line = f"{method} /{target.split('/', 3)[3]} {version}"


async def _join(browser: Streams, server: Streams, *, answers: bool) -> str:
    """Copy both ways until either side ends. With `answers`, the server starts with a head: returns its status."""

    async def copy_answer() -> str:
        status = ""
        while answers and (not status or (status.startswith("1") and status != "101")):
            head = await Head.read(server.reader)
            status = head.line.partition(" ")[2][:3] or "none"
            if status == "407":
                return status
            head.make_last()
            browser.writer.write(head.encode())
        await _copy(server, browser)
        return status

    back, forth = asyncio.create_task(copy_answer()), asyncio.create_task(_copy(browser, server))
    try:
        await asyncio.wait([back, forth], return_when=asyncio.FIRST_COMPLETED)
        return back.result() if back.done() else ""
    finally:
        for task in (back, forth):
            task.cancel()
            task.add_done_callback(lambda done: done.cancelled() or done.exception())


async def _copy(source: Streams, sink: Streams) -> None:
    with suppress(OSError):
        while data := await source.reader.read(_HEAD_BYTES):
            sink.writer.write(data)
            await sink.writer.drain()
