"""The client that a reader is handed."""

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import parse_qsl, quote, urlencode

import msgspec

from webpith.errors import Code, WebpithError, failure
from webpith.printable import one_line
from webpith.snapshot import Snapshot
from webpith.system.net.messages import Request, Response
from webpith.system.net.pacing import Rate
from webpith.system.net.urls import Url, parse_url
from webpith.system.workers.conversion import convert_page

from .context import ReaderContext
from .errors import FinalError

if TYPE_CHECKING:
    from webpith.system.browser.messages import Rendered

T = TypeVar("T")
Get = Callable[[str], Awaitable[Response]]

MAX_PAGES = 10
_AT_ONCE = 6
_LONGEST_WAIT = 10  # for a turn; after that the page is the quicker way
_OPTIONAL_SECONDS = 12
_HANDSHAKE_SECONDS = 0.1  # by which a first request arrives later than one on an open connection


class Api:
    """All that a reader may use: requests under the guard and each service's rate, and secondary work beside them."""

    def __init__(self, context: ReaderContext, timeout: asyncio.Timeout) -> None:
        self._context = context
        self._runtime = context.runtime
        self.settings = context.runtime.settings
        self.language = context.request.language
        self.notes: list[str] = []
        """For the model: what was left out, and how to get it."""
        self.private = False
        """Whether to keep the page from other projects. Set by a reply to credentials, or from a private host."""
        self.worth_retrying = False
        """A part was lost to a passing fault, so the next call should not be served this copy."""
        self._timeout = timeout
        self._slots = asyncio.Semaphore(_AT_ONCE)
        self._rates: list[Rate] = []
        self._tasks: list[asyncio.Task[Any]] = []

    async def send(self, url: str, params: Mapping[str, object] = {}, **request: Any) -> Response:
        """Return the response, whatever its status. Keywords are the fields of `Request`."""
        target = parse_url(with_query(url, params))
        asking = Request(target, **{"as_browser": False, "before_hop": self._context.schedule.before_hop, **request})
        account = target.origin + (" signed in" if asking.credentials else "")
        rate = next((each for each in self._rates if fnmatchcase(target.host, each.service)), None)
        await self._runtime.limiter.take_turn(account, rate, min(_LONGEST_WAIT, self.seconds_left * 0.6))
        async with self._slots:
            response = await self._runtime.client.send(asking)
        self.private |= response.private and not asking.anonymous
        if _is_limited(response):
            await self._runtime.limiter.rest(account, response.retry_after or 0)
        return response

    async def get(self, url: str, params: Mapping[str, object] = {}, **request: Any) -> Response:
        """Raises unless the status is a success and the body is whole."""
        return checked(await self.send(url, params, **request))

    async def json(self, url: str, shape: type[T], params: Mapping[str, object] = {}, **request: Any) -> T:
        return parse((await self.get(url, params, **request)).body, shape)

    async def text(self, url: str, params: Mapping[str, object] = {}, **request: Any) -> str:
        return (await self.get(url, params, **request)).text

    async def page(self, url: str, selector: str | None = None) -> Snapshot:
        """A web page or a document, read over HTTP as any other is. Raises for a wall."""
        page = await self._context.read_page(parse_url(url), selector)
        self.private |= page.private
        return page

    async def convert(self, url: str, body: bytes, media_type: str, *, truncated: bool = False) -> Snapshot:
        """A body that the reader has in hand, read as any other is. Plain text is never taken for HTML."""
        page = Snapshot(url=url, final_url=url, via="", body=body, media_type=media_type)
        page.charset = "utf-8" if media_type == "text/html" else None
        return await convert_page(self._runtime.workers, page, self._context.request, truncated=truncated, nosniff=True)

    async def render(self, url: str, wait_for: str) -> "Rendered":
        """A page in the browser, once a selector matches. Raises `browser_unavailable`."""
        rendered = await self._runtime.browser.render(url, wait_for=wait_for, deadline=self._context.schedule.deadline)
        self.private |= rendered.private
        return rendered

    async def compute(self, function: Callable[..., T], *arguments: Any, isolate: bool = False) -> T:
        """Call a module-level function off the event loop; `isolate` asks for a process, for big input."""
        return await self._runtime.workers.run(function, *arguments, isolate=isolate)

    def has_login(self, url: str) -> bool:
        """Whether the user has given this host headers or cookies."""
        return bool(self._runtime.client.credentials.for_url(parse_url(url), private_host=False))

    def limit(self, hosts: str, count: int, seconds: float) -> None:
        """Send a host, or those of a `*` pattern, at most `count` requests in any `seconds`, across all processes."""
        self._rates.append(Rate(hosts, count, seconds + _HANDSHAKE_SECONDS))

    async def rest(self, origin: str, seconds: float) -> None:
        """Leave an API alone for as long as it asked, in its reply's body."""
        await self._runtime.limiter.rest(origin, seconds)

    async def remember(self, key: str, value: object, seconds: float) -> None:
        await self._runtime.key_values.put(f"sites.{key}", value, seconds)

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `work` beside the reader, and no longer than it."""
        self._tasks.append(task := asyncio.create_task(work))
        return task

    def optional(self, what: str, work: Coroutine[Any, Any, T]) -> asyncio.Task[T | None]:
        """Start a secondary request. If it fails, it gives None and a note on `what`, unless that is empty."""

        async def attempt() -> T | None:
            try:
                async with asyncio.timeout(min(_OPTIONAL_SECONDS, self.seconds_left * 0.85)):
                    return await work
            except Exception as error:
                self.worth_retrying |= not isinstance(error, WebpithError) or error.failure.retryable
                if what:
                    self.notes.append(f"{what} could not be read: {reason(error)}")
                    self._context.losses.append(failure(code_of(error), self.notes[-1]))
                return None

        task = self.start(attempt())
        task.add_done_callback(lambda _: work.close())  # it never began, if the task was cancelled at once
        return task

    async def pages(self, what: str, first: Response, items: Callable[[Response], list[T]], get: Get) -> list[T]:
        """A list that is paged by a header of each reply. The pages after `first` are secondary."""

        async def one(address: str) -> tuple[list[T], str]:
            response = await get(address)
            return items(response), _next_page(response)

        found, url = items(first), _next_page(first)
        for _ in range(MAX_PAGES - 1):
            if not url or not (page := await self.optional(f"{what} after the first {len(found)}", one(url))):
                return found
            found, url = found + page[0], page[1]
        if url:
            self.notes.append(f"{what} after the first {len(found)} are left out: that is the limit.")
        return found

    async def optional_pages(self, what: str, url: str, items: Callable[[Response], list[T]], get: Get) -> list[T]:
        """As `pages`, for a list that is secondary from its first page on."""

        async def first_page() -> Response:
            items(response := await get(url))
            return response

        first = await self.optional(what, first_page())
        return await self.pages(what, first, items, get) if first else []

    @property
    def seconds_left(self) -> float:
        return max((self._timeout.when() or 0) - asyncio.get_running_loop().time(), 0)

    def use_all_time(self) -> None:
        """Give up the time that is kept for the page: for a reader that reads the page itself."""
        self._timeout.reschedule(asyncio.get_running_loop().time() + self._context.schedule.deadline - time.monotonic())

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)


def checked(response: Response) -> Response:
    if _is_limited(response):
        wait = response.retry_after or None
        message = f"The server answered {response.status} (rate limit)"
        message += f", and asks for a wait of {wait:.0f} s." if wait else "."
        raise WebpithError("rate_limited", message, "Wait, then try again.", status=response.status, retry_after=wait)
    response.raise_for_status()
    if response.truncated:
        raise WebpithError("too_large", f"The reply is over {len(response.body) >> 20} MB.")
    return response


def parse(body: bytes | str, shape: type[T]) -> T:
    """Decode JSON as `shape`. A null counts as a missing field, so a struct's defaults stand for both."""
    try:
        try:
            return msgspec.json.decode(body, type=shape, strict=False)
        except msgspec.ValidationError:
            without_nulls = msgspec.json.encode(_drop_nulls(msgspec.json.decode(body)))
            return msgspec.json.decode(without_nulls, type=shape, strict=False)
    except msgspec.ValidationError as error:
        raise changed(str(error)) from None
    except (ValueError, RecursionError):
        raise WebpithError("not_json", "The API's reply is not JSON.") from None


def list_of(shape: type[T]) -> Callable[[Response], list[T]]:
    return lambda response: parse(response.body, list[shape])  # type: ignore[valid-type]


def changed(detail: str) -> WebpithError:
    return WebpithError("bad_reply", f"The API's reply has changed ({one_line(detail, 100)}).")


def missing(message: str, hint: str = "Check the address.", *, final: bool = False) -> WebpithError:
    return (FinalError if final else WebpithError)("not_found", message, hint, status=404)


def reason(error: BaseException) -> str:
    if isinstance(error, WebpithError):
        return error.failure.message
    if isinstance(error, TimeoutError):
        return "The API did not answer in time."
    return one_line(f"{type(error).__name__}: {error}", 120).rstrip(".") + "."


def code_of(error: BaseException) -> Code:
    if isinstance(error, WebpithError):
        return error.code
    return "timeout" if isinstance(error, TimeoutError) else "internal_error"


def query_of(url: Url) -> dict[str, str]:
    return dict(parse_qsl(url.query))


def with_query(url: str, params: Mapping[str, object]) -> str:
    query = urlencode({name: value for name, value in params.items() if value not in (None, "")}, True)
    return f"{url}{'&' if '?' in url else '?'}{query}" if query else url


def quoted(text: str, safe: str = "/") -> str:
    """`text` as part of a path. It can't climb out of the place where it is put."""
    if {".", ".."} & set(text.split("/")):
        raise FinalError("invalid_url", "The address has a `.` or `..` among its parts.", "Remove it.")
    return quote(text, safe=safe)


def _drop_nulls(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _drop_nulls(item) for key, item in value.items() if item is not None}
    return [_drop_nulls(item) for item in value if item is not None] if isinstance(value, list) else value


def _is_limited(response: Response) -> bool:
    """GitHub reports its limits as 403."""
    spent = response.headers.get("x-ratelimit-remaining") == "0" or response.retry_after is not None
    return response.status == 429 or (response.status == 403 and (spent or b"rate limit" in response.body[:500]))


def _next_page(response: Response) -> str:
    if link := re.search(r'<([^<>]+)>;\s*rel="?next', response.headers.get("link", "")):
        return parse_url(link[1], base=response.url).href
    for header, parameter in (("x-next-page", "page"), ("x-next-page-cursor", "cursor")):
        if value := response.headers.get(header):
            return with_query(re.sub(rf"&{parameter}=[^&]*", "", response.url), {parameter: value})
    return ""
