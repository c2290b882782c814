"""What went wrong in a page: uncaught exceptions, console errors and failed requests.

Chromium keeps a document's console, and replays it to whoever turns on its Runtime and Log domains. So a page that is
only read pays for this when a report is wanted, and not before.
"""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from playwright.async_api import CDPSession, Error, Page, Request, Response

from webpith.errors import Problem, ProblemKind
from webpith.printable import one_line
from webpith.system.net.client import Client

from .outgoing import REFUSED
from .stacks import Frame, StackMapper, frames_in, frames_of, without_frames

_KINDS: tuple[ProblemKind, ...] = ("exception", "request", "console")
_KEPT_OF_A_KIND = 20
_TEXT_CHARS = 500
_BODY_BYTES = 100_000
_REPORT_SECONDS = 3.0
_BODY_SECONDS = 1.0
_HAS_BODY = ("xhr", "fetch", "script", "eventsource")
_NOT_THE_PAGES_FAULT = re.compile("ERR_ABORTED|ERR_BLOCKED_BY_CLIENT")
_VARYING = re.compile(r"\?\S*|\d{4,}")
_FILE_REQUEST = re.compile(r"(GET [^?\s]*/)([^/?\s]+)(: \w+)")
_PLACEHOLDER = re.compile("%[sdifoOc]")
_AS_JSON = "function () { return JSON.stringify(this).slice(0, 5000); }"

Json = dict[str, Any]


class _Entry(Struct):
    """A problem whose details have yet to be looked up."""

    kind: ProblemKind
    text: str
    frames: list[Frame] = []
    arguments: list[Json] = []
    body: "asyncio.Task[str] | None" = None
    count: int = 1


class Diagnostics:
    """Collects a page's problems, with repeats folded, until they are reported."""

    def __init__(self, page: Page, cdp: CDPSession, scrub: Callable[[str], str]) -> None:
        self._page = page
        self._cdp = cdp
        self._scrub = scrub
        self._entries: dict[object, _Entry] = {}
        self._left_out: Counter[ProblemKind] = Counter()
        self._is_listening = False
        page.on("response", self._on_response)
        page.on("requestfailed", self._on_failure)
        cdp.on("Runtime.exceptionThrown", self._on_exception)
        cdp.on("Runtime.consoleAPICalled", self._on_console)
        cdp.on("Log.entryAdded", self._on_log)

    @property
    def has_exception(self) -> bool:
        return any(entry.kind == "exception" for entry in self._entries.values())

    async def listen(self) -> None:
        """Hear the console from now on, across documents."""
        if not self._is_listening:
            self._is_listening = True
            await asyncio.gather(self._cdp.send("Runtime.enable"), self._cdp.send("Log.enable"))

    def stop(self) -> None:
        for entry in self._entries.values():
            if entry.body:
                entry.body.cancel()

    def note_refusal(self, method: str, url: str) -> None:
        self._add(_Entry("request", f"{method} {self._short(url)}: not sent, as it holds a key or a private token"))

    async def report(self, maps_from: Client | None, deadline: float) -> list[Problem]:
        """The problems since the last report. With a client, stack frames go through the scripts' source maps."""
        until = time.monotonic() + min(_REPORT_SECONDS, (deadline - time.monotonic()) / 2)
        with suppress(Error, TimeoutError):
            async with asyncio.timeout(until - time.monotonic()):
                await self.listen()
        entries, left_out = sorted(self._entries.values(), key=lambda each: _KINDS.index(each.kind)), self._left_out
        self._entries, self._left_out = {}, Counter()
        mapper = StackMapper(self._cdp, maps_from, self._short)
        problems = _join_requests(await asyncio.gather(*(self._describe(entry, mapper, until) for entry in entries)))
        return problems + [Problem(kind, "Others, not listed", count=count) for kind, count in left_out.items()]

    async def _describe(self, entry: _Entry, mapper: StackMapper, until: float) -> Problem:
        text, body, stack = entry.text, "", mapper.unmapped(entry.frames)
        with suppress(Error, TimeoutError):  # what is known so far will do
            async with asyncio.timeout(until - time.monotonic()):
                body = await entry.body if entry.body else ""
                if entry.arguments:
                    text = _format([await self._spell(argument) for argument in entry.arguments])
                stack = await mapper.mapped(entry.frames)
        text, body = (one_line(self._scrub(part), _TEXT_CHARS) for part in (text, body))
        stack = [one_line(self._scrub(line)) for line in stack]
        return Problem(entry.kind, text, stack[:1] if entry.kind == "console" else stack, body, entry.count)

    async def _spell(self, value: Json) -> str:
        """Chromium describes any plain object as "Object"."""
        if value["type"] == "object" and value.get("subtype") in (None, "array"):
            with suppress(Error):
                request = {"objectId": value.get("objectId"), "functionDeclaration": _AS_JSON, "silent": True}
                found = (await self._cdp.send("Runtime.callFunctionOn", request))["result"].get("value", "{}")
                return _brief(value) if found == "{}" else str(found)
        return _brief(value)

    def _add(self, entry: _Entry) -> bool:
        """Returns whether the entry is new, and was kept."""
        key = entry.kind, _VARYING.sub("", entry.text[:_TEXT_CHARS]), tuple(entry.frames[:1])
        if known := self._entries.get(key):
            known.count += 1
        elif sum(other.kind == entry.kind for other in self._entries.values()) >= _KEPT_OF_A_KIND:
            self._left_out[entry.kind] += 1
        else:
            self._entries[key] = entry
        return self._entries.get(key) is entry

    def _short(self, url: str) -> str:
        """An address of the page's own origin, as its path."""
        origin = "/".join(self._page.url.split("/")[:3])
        return url.removeprefix(origin) if url.startswith(f"{origin}/") else url

    def _on_response(self, response: Response) -> None:
        request = response.request
        is_page = request.is_navigation_request() and request.frame == self._page.main_frame
        if response.status < 400 or response.status == 407 or is_page or response.url.endswith("/favicon.ico"):
            return
        entry = _Entry("request", f"{request.method} {self._short(request.url)}: {response.status}")
        if self._add(entry) and request.resource_type in _HAS_BODY:
            entry.body = asyncio.create_task(_body_of(response))  # now: it is gone once the page moves on

    def _on_failure(self, request: Request) -> None:
        reason = request.failure or ""
        if reason == REFUSED:
            self.note_refusal(request.method, request.url)
        elif not _NOT_THE_PAGES_FAULT.search(reason) and not request.is_navigation_request():
            self._add(_Entry("request", f"{request.method} {self._short(request.url)}: {reason.removeprefix('net::')}"))

    def _on_exception(self, event: Json) -> None:
        details = event["exceptionDetails"]
        thrown = details.get("exception", {"type": "string", "value": details["text"]})
        # A syntax error has a place, and no stack.
        frames = frames_in(thrown.get("description", "")) or frames_of(
            details.get("stackTrace", {"callFrames": [details]})
        )
        self._add(_Entry("exception", _brief(thrown), frames, [thrown]))

    def _on_console(self, event: Json) -> None:
        if event["type"] in ("error", "assert") and (arguments := event["args"][:10]):
            thrown = [frame for argument in arguments for frame in frames_in(argument.get("description", ""))]
            frames = thrown or frames_of(event.get("stackTrace", {}))
            self._add(_Entry("console", _format([_brief(argument) for argument in arguments]), frames, arguments))

    def _on_log(self, event: Json) -> None:
        """The browser's own complaints, such as those of CORS. Its notes on failed requests would be repeats."""
        entry = event["entry"]
        if entry["level"] == "error" and not entry["text"].startswith("Failed to load resource"):
            self._add(_Entry("console", entry["text"]))


def _join_requests(problems: list[Problem]) -> list[Problem]:
    """Files of one folder that failed alike share a line: `GET /static/{a.js, b.js}: 404`."""
    joined: list[Problem] = []
    groups: dict[object, tuple[int, list[str]]] = {}
    for problem in problems:
        if problem.kind == "request" and (parts := _FILE_REQUEST.fullmatch(problem.text)):
            folder, name, outcome = parts.groups()
            index, names = groups.setdefault((folder, outcome, problem.body, problem.count), (len(joined), []))
            names.append(name)
            if len(names) > 1:
                joined[index] = replace(problem, text=f"{folder}{{{', '.join(names)}}}{outcome}")
                continue
        joined.append(problem)
    return joined


def _brief(value: Json) -> str:
    return without_frames(str(value.get("description", value.get("value", value["type"]))))


def _format(arguments: list[str]) -> str:
    """As the console fills in `%s` and its like. `%c` takes a style, which is dropped."""
    first, *rest = arguments

    def fill(placeholder: re.Match[str]) -> str:
        value = rest.pop(0) if rest else placeholder[0]
        return "" if placeholder[0] == "%c" else value

    return " ".join([_PLACEHOLDER.sub(fill, first), *rest])


async def _body_of(response: Response) -> str:
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            text = (await response.body())[:_BODY_BYTES].decode(errors="replace")
    except Exception:  # Playwright raises a plain Exception when its driver has died
        return ""
    if "html" not in response.headers.get("content-type", ""):
        return text
    from turbohtml import parse

    page = parse(text)
    return " ".join(text for part in page.select("title, h1, h2, p, pre") if (text := part.text.strip()))
