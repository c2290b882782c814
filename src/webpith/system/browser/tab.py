"""One page in a context of its own: what it may load, how its navigation ends, and what of it may be shown."""

import asyncio
import re
from collections.abc import Coroutine, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlsplit

import msgspec
from msgspec.structs import replace
from playwright.async_api import BrowserContext, CDPSession, Error, Page

from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.system.net.logins import BrowserState, Login
from webpith.system.net.messages import MAX_TEXT_BYTES, tls_error
from webpith.system.net.secrets import Secrets, is_signed, secret_values
from webpith.system.net.urls import Url, parse_url

from . import capture, watcher
from .diagnostics import Diagnostics
from .messages import LoadRules, Rendered
from .outgoing import check_request, check_sockets
from .passwords import TypedPasswords
from .proxy_session import USER, ProxySession
from .traffic import Traffic

if TYPE_CHECKING:
    from .gateway import Gateway

MAX_DOCUMENTS = 8
"""A page that replaces itself more often than this is in a loop."""

_CLOSE_SECONDS = 3.0
_RESTORE_SESSION = """saved => {
  if (location.origin !== saved.origin || sessionStorage.length) return;
  for (const {name, value} of saved.sessionStorage) sessionStorage.setItem(name, value);
}"""
# Images are answered, not refused: on an error, pages swap in a placeholder and lose the image's address.
_BLANK_IMAGE = {
    "responseCode": 200,
    "responseHeaders": [{"name": "Content-Type", "value": "image/gif"}],
    "body": "R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7",
}


class Tab:
    """A page behind the gateway. A `Visit` reads it once; an `Interaction` keeps it open and acts in it."""

    _rules: LoadRules
    _main_frame = ""

    def __init__(self, page: Page, cdp: CDPSession, gateway: "Gateway", secrets: Secrets) -> None:
        self.page = page
        self.cdp = cdp
        self.traffic = Traffic(page)
        self.passwords = TypedPasswords()
        self.diagnostics = Diagnostics(page, cdp, self.redact)
        self.refusal: WebpithError | None = None
        """Why the page itself was kept from loading."""
        self._gateway = gateway
        self._secrets = secrets
        self._session: ProxySession | None = None
        self._verified_by_gateway = False
        self._handlers: set[asyncio.Task[Any]] = set()

    @classmethod
    async def open(
        cls, context: BrowserContext, gateway: "Gateway", secrets: Secrets, identity: dict[str, Any]
    ) -> Self:
        await context.add_init_script(watcher.SCRIPT)
        page = await context.new_page()
        tab = cls(page, await context.new_cdp_session(page), gateway, secrets)
        for event in ("Target.targetCreated", "Target.targetInfoChanged"):
            tab.cdp.on(event, lambda worker: tab.traffic.forget(worker["targetInfo"]["url"]))
        await asyncio.gather(
            tab.cdp.send("Emulation.setUserAgentOverride", identity),
            tab.cdp.send("Target.setDiscoverTargets", {"discover": True, "filter": [{"type": "shared_worker"}]}),
        )
        context.on("page", lambda popup: tab.in_background(popup.close()))
        # Playwright's own proxy login would pause every request, and offer the password to sites that ask for one.
        tab.cdp.on("Fetch.authRequired", lambda event: tab.in_background(tab._log_in(event)))
        tab.cdp.on("Fetch.requestPaused", lambda event: tab.in_background(tab._decide(event)))
        return tab

    async def prepare_for_acting(self) -> None:
        """All that can be done before the address is known."""
        note_refusal = partial(self.diagnostics.note_refusal, "WebSocket")
        sockets = check_sockets(
            self.page.context, self._secrets, on_open=self.traffic.note_socket, on_refusal=note_refusal
        )
        await asyncio.gather(sockets, self.diagnostics.listen(), self.cdp.send("Page.enable"))

    @property
    def session(self) -> ProxySession:
        assert self._session, "`connect` comes first"
        return self._session

    async def connect(self, url: Url, rules: LoadRules) -> None:
        """Give the page its way out through the gateway."""
        self._rules, self._session = rules, ProxySession(url, rules)
        self._gateway.admit(self._session)
        self.page.on("framenavigated", self._note_host)
        self._verified_by_gateway = self._gateway.verifies_all
        if login := self._gateway.login_for(self._session, url):
            await self._restore(login, url)
        kinds = ["Document", "Media", *([] if rules.images else ["Image", "Font"])]
        kinds += ["Script"] if rules.own_scripts_only else []
        patterns = [{"resourceType": kind} for kind in kinds]
        await self.cdp.send("Fetch.enable", {"patterns": patterns, "handleAuthRequests": True})

    async def is_responsive(self) -> bool:
        with suppress(Exception):  # the browser may be gone
            return bool(await asyncio.wait_for(self.page.evaluate("true"), _CLOSE_SECONDS))
        return False

    def disconnect(self) -> None:
        if self._session:
            self._gateway.revoke(self._session)

    async def close(self) -> None:
        self.disconnect()
        self.diagnostics.stop()
        for handler in self._handlers:
            handler.cancel()
        with suppress(Exception):  # the browser may be gone already
            async with asyncio.timeout(_CLOSE_SECONDS):
                await self.page.context.close()

    def in_background(self, work: Coroutine[Any, Any, Any]) -> None:
        """Answer an event of the page. The request, dialog or window may be gone by then."""
        task = asyncio.create_task(work)
        self._handlers.add(task)
        task.add_done_callback(self._handlers.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())

    @contextmanager
    def translating_errors(self) -> Iterator[None]:
        try:
            yield
        except (WebpithError, TimeoutError):
            raise
        except Exception as error:  # Playwright raises a plain Exception when its driver has died
            self._check_ca()
            reason = one_line(self.redact(str(error).partition("\n")[0]), 160)
            raise WebpithError("browser_error", f"The browser failed: {reason}", "Try again.") from None

    async def go(self, url: Url) -> bool:
        """Load a URL. False if the answer was no page: a download, or a status with no body."""
        earlier = self.traffic.response
        try:
            await self.page.goto(url.href + (url.fragment and f"#{url.fragment}"), wait_until="commit", timeout=0)
        except Error as error:
            response = self.traffic.response
            if self.traffic.download or (response and response is not earlier and response.status != 407):
                return False
            if "net::" not in error.message:
                raise
            raise self._network_error(*(self.traffic.failure or (url.href, error.message))) from None
        return True

    def check_arrival(self) -> None:
        """A script may have sent the page on, to where it can't go."""
        self._check_ca()
        failure = self.traffic.failure
        if self.refusal or (failure and not re.search("ERR_ABORTED|RESPONSE_CODE_FAILURE", failure[1])):
            raise self._network_error(*(failure or ("", "")))

    async def capture(self) -> Rendered:
        """The page as it stands."""
        while True:
            documents = self.traffic.documents
            try:
                html = await capture.page_html(self.page)
            except Error as error:
                if "navigat" not in error.message:
                    raise
            else:
                if documents == self.traffic.documents:
                    break
        rendered = self.describe()
        rendered.html = self.scrub(html[:MAX_TEXT_BYTES])
        if len(html) > MAX_TEXT_BYTES:
            rendered.notes.append(f"Only the first {MAX_TEXT_BYTES >> 20} MB were read: that is the limit.")
        if self.traffic.download:
            address = one_line(self.redact(self.traffic.download), 200)
            rendered.notes.append(f"The page starts a download, which can be fetched by itself: {address}")
        refused = [error.failure for error in self.session.failures.values() if error.code == "blocked_address"]
        if refused:
            rendered.notes.append(f"Parts of the page were refused: {refused[0].message} {refused[0].hint}")
        return rendered

    def describe(self) -> Rendered:
        response = self.traffic.response
        assert response is not None
        final = parse_url(self.page.url if self.page.url.startswith("http") else response.url)
        private = self.session.private or is_signed(final.query) or is_signed(self.session.url.query)
        url = self.redact(final.page_address if self._rules.acting else final.href)
        return Rendered(url=url, status=response.status, headers=response.headers, private=private)

    async def note_passwords(self) -> None:
        for values in await watcher.call_in_all_frames(self.page, "passwords"):
            for value in values or ():
                self.passwords.add(value)

    def scrub(self, text: str) -> str:
        """Mask the credentials that were sent and the passwords that were typed, should the page echo them."""
        return self.passwords.mask(self.scrub_bytes(text.encode(errors="replace")).decode())

    def redact(self, text: str) -> str:
        """For an address or a message: also mask keys and tokens that were never sent."""
        return self.scrub(self._secrets.redact(text))

    def scrub_bytes(self, data: bytes) -> bytes:
        session = self._session
        return self._secrets.scrub(data, session.sent) if session and (session.homes or session.sent) else data

    async def _restore(self, login: Login, url: Url) -> None:
        """Give the page what its scripts could read when the user signed in. The gateway adds the other cookies."""
        context, session = self.page.context, self.session
        cookies = [replace(each, domain=url.host) for each in login.cookies_for(url) if not each.http_only]
        origins = login.state.origins
        await context.set_storage_state(msgspec.to_builtins(BrowserState(cookies, origins)))
        for storage in origins:
            if storage.session:
                await context.add_init_script(f"({_RESTORE_SESSION})({msgspec.json.encode(storage).decode()})")
            items = [(item.get("name", ""), item.get("value", "")) for item in storage.local + storage.session]
            session.sent.update(secret_values(items))
        session.seeded = {f"{cookie.name}={cookie.value}".encode().decode("latin-1") for cookie in cookies}
        session.private = True

    def _note_host(self, _: object) -> None:
        self.session.page_host = urlsplit(self.page.url).hostname or ""

    def _check_ca(self) -> None:
        if self.traffic.unknown_ca and self._gateway.has_own_ca and not self._verified_by_gateway:
            self._gateway.verifies_all = True
            message = "Chromium does not know the certificate authority."
            raise WebpithError("tls_error", message, "Try again.", retryable=True)

    def _network_error(self, address: str, reason: str) -> WebpithError:
        self._check_ca()
        if self.refusal:
            return self.refusal
        url = parse_url(address)
        if known := self.session.failures.get((url.host, url.port)):
            return known
        name = found[0] if (found := re.search(r"ERR_\w+", reason)) else "no answer"
        if "CERT" in name or "SSL" in name:
            return tls_error(url.host, name)
        if name == "ERR_TOO_MANY_REDIRECTS":
            return WebpithError("too_many_redirects", "The redirects never end.", "The site may need a login.")
        if name.startswith("ERR_UN"):  # an unsafe port or redirect, an unknown scheme
            return WebpithError("invalid_url", f"The browser refuses to go there: {name}.", phase="browser")
        return WebpithError("broken_reply", f"{url.host} gave no page: {name}.", phase="browser")

    async def _log_in(self, event: dict[str, Any]) -> None:
        """Chromium keeps the proxy's password for the whole context, workers and sockets included."""
        answer = {"response": "CancelAuth"}
        if event["authChallenge"].get("source") == "Proxy":
            answer = {"response": "ProvideCredentials", "username": USER, "password": self.session.password}
        await self.cdp.send(
            "Fetch.continueWithAuth", {"requestId": event["requestId"], "authChallengeResponse": answer}
        )

    async def _decide(self, event: dict[str, Any]) -> None:
        request = {"requestId": event["requestId"]}
        if event["resourceType"] == "Image" and not self._rules.images:
            await self.cdp.send("Fetch.fulfillRequest", request | _BLANK_IMAGE)
        elif self._is_page(event) and self.traffic.documents >= MAX_DOCUMENTS:
            await self.cdp.send("Fetch.failRequest", request | {"errorReason": "Aborted"})  # it stays as it is
        elif await self._may_load(event):
            await self.cdp.send("Fetch.continueRequest", request)
        else:
            await self.cdp.send("Fetch.failRequest", request | {"errorReason": "BlockedByClient"})

    def _is_page(self, event: dict[str, Any]) -> bool:
        self._main_frame = self._main_frame or event["frameId"]
        return bool(event["resourceType"] == "Document" and event["frameId"] == self._main_frame)

    async def _may_load(self, event: dict[str, Any]) -> bool:
        kind, request, is_page = event["resourceType"], event["request"], self._is_page(event)
        try:
            if kind == "Script" and self._rules.own_scripts_only:
                return parse_url(request["url"]).origin == parse_url(self.page.url).origin
            if kind == "Media" or (kind == "Font" and not self._rules.images):
                return False
            check_request(request, self._secrets)
            if is_page and self._rules.before_hop:
                await self._rules.before_hop(parse_url(request["url"]))
        except WebpithError as error:
            if is_page:
                self.refusal = error
            elif error.code == "blocked_secret":
                self.diagnostics.note_refusal(request["method"], request["url"])
            return False
        return True
