"""What a page is waiting for on the network, and how its own request ended."""

import asyncio
import math
import re
import time
from collections import Counter
from contextlib import suppress

from playwright.async_api import Page, Request, Response

_BRINGS_CONTENT = {"document", "script", "stylesheet", "xhr", "fetch"}
_CACHE_BUSTER = re.compile(r"(?<=[?&=])(?:0\.[0-9]+|[0-9]{10,13})(?=&|$)")
_POLL_AFTER = 2  # the same request again, after this many answers, is a poll
# A server holds a long poll open until it has news, and nothing but its name tells it from a slow answer.
_BACKGROUND = re.compile(
    r"[/=_.-](?:(?:long-?)?poll(?:ing)?|cometd?|heartbeat|keep-?alive|ping|beacon|collect|analytics|telemetry)(?:[/?&]|$)",
    re.I,
)
_BACKGROUND_SECONDS = 0.3
# The sockets of Vite, Next.js and webpack only announce that a source file was saved.
_HOT_RELOAD = re.compile(r":\d+/\?token=[\w-]{12}$|/_next/(?:webpack-)?hmr|/sockjs-node\b")


class Traffic:
    """Follows a page's requests, and tells those worth waiting for from polls and beacons."""

    def __init__(self, page: Page) -> None:
        self.response: Response | None = None
        """The latest answer to a request for the page itself."""
        self.failure: tuple[str, str] | None = None
        """The URL and Chromium's error, if the latest such request failed."""
        self.documents = 0
        self.started = 0
        """How many requests that may bring content have begun. The first channel counts as one."""
        self.has_channels = False
        """A socket, an event stream or a worker can bring content at any time, unannounced."""
        self.unknown_ca = False
        self.download = ""
        """A file to which a script sent the browser, leaving the page in place."""
        self._earlier: Response | None = None
        self._page = page
        self._pending: dict[Request, float] = {}
        """Until when each request is worth waiting for."""
        self._answered: Counter[object] = Counter()
        self._unreported: set[str] = set()
        self._changed = asyncio.Event()
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_end)
        page.on("requestfailed", self._on_failure)
        page.on("websocket", lambda socket: self.note_socket(socket.url))
        page.on("worker", self._on_channel)

    @property
    def busy(self) -> bool:
        """Polls aside."""
        return self._busy_for() > 0

    @property
    def silent(self) -> bool:
        return not self._pending and not self.has_channels

    def begin_step(self) -> None:
        """What a step sets off is waited for, though it was asked before. What is still open from earlier is a poll."""
        self._answered = Counter({_identity(request): _POLL_AFTER for request in self._pending})
        self._pending = dict.fromkeys(self._pending, 0)
        self.documents, self.failure, self.download = 0, None, ""

    def forget(self, url: str) -> None:
        """For a shared worker's script, whose request never reports an end."""
        self._unreported.add(url)
        self._pending = {request: until for request, until in self._pending.items() if request.url != url}
        self._changed.set()

    def note_socket(self, url: str) -> None:
        if not _HOT_RELOAD.search(url):
            self._on_channel()

    async def wait(self, seconds: float) -> None:
        """Until the page is no longer busy, or time is up."""
        until = time.monotonic() + seconds
        while (left := min(self._busy_for(), until - time.monotonic())) > 0:
            self._changed.clear()
            with suppress(TimeoutError):
                async with asyncio.timeout(left):
                    await self._changed.wait()

    def _busy_for(self) -> float:
        return max(self._pending.values(), default=0) - time.monotonic()

    def _is_page(self, request: Request) -> bool:
        return request.is_navigation_request() and request.frame == self._page.main_frame

    def _on_request(self, request: Request) -> None:
        if request.resource_type == "eventsource":
            self._on_channel()
        elif request.resource_type in _BRINGS_CONTENT and request.url not in self._unreported:
            patience = self._patience(request)
            self._pending[request] = time.monotonic() + patience
            self.started += patience > 0

    def _patience(self, request: Request) -> float:
        if request.resource_type not in ("xhr", "fetch"):
            return math.inf
        answers = self._answered[_identity(request)]
        if _BACKGROUND.search(request.url):
            return 0 if answers else _BACKGROUND_SECONDS
        return 0 if answers >= _POLL_AFTER else math.inf

    def _on_response(self, response: Response) -> None:
        is_redirect = 300 <= response.status < 400 and "location" in response.headers
        if self._is_page(response.request) and not is_redirect:
            self._earlier, self.response, self.failure = self.response, response, None
            self.documents += 1
            self._pending = {response.request: math.inf}  # the old document's requests never report an end
            self._answered.clear()
        elif response.headers.get("content-type", "").startswith("text/event-stream"):
            self._on_channel()

    def _on_end(self, request: Request) -> None:
        if self._pending.pop(request, None) is not None:
            self._answered[_identity(request)] += 1
            self._changed.set()

    def _on_failure(self, request: Request) -> None:
        reason = request.failure or ""
        self.unknown_ca |= "ERR_CERT_AUTHORITY_INVALID" in reason
        if self._is_page(request):
            self.failure = request.url, reason
            if "ERR_ABORTED" in reason and self._earlier and self.response and self.response.request == request:
                self.download = request.url if self.response.status == 200 else ""
                self.response, self._earlier = self._earlier, None
        self._on_end(request)

    def _on_channel(self, _: object = None) -> None:
        self.started += not self.has_channels
        self.has_channels = True


def _identity(request: Request) -> object:
    if _BACKGROUND.search(request.url):
        return request.url.partition("?")[0]
    return _CACHE_BUSTER.sub("", request.url), request.post_data_buffer
