"""Search and read at once: each fetch starts as its result arrives, and a dead source makes way for the next."""

import asyncio
import hashlib
import time
from contextlib import suppress
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from webpith.call import Call
from webpith.content.addresses import page_address
from webpith.document import Document
from webpith.errors import WebpithError, failure_of
from webpith.operations.search.options import SearchOptions
from webpith.operations.search.results import Result
from webpith.operations.search.run import search
from webpith.operations.search.variants import url_key
from webpith.reading.cache import load
from webpith.request import ReadRequest, Schedule
from webpith.runtime import Runtime
from webpith.system.net.urls import parse_url

from .choice import Candidates
from .evidence import fingerprint, repeats
from .options import ResearchOptions
from .results import Source

_SOURCE_SECONDS = 15.0
_SLOW_SECONDS = 4.0  # after this long, the next result is read beside it
_TRIES_A_SOURCE = 3
_SHORTEST_CHARS = 40


class _Attempt(Struct, eq=False):
    """The reading of one search result."""

    source: Source
    query: str | None
    """The query on whose share it is read, if any."""
    started: float
    finished: bool = False
    document: Document | None = None
    fingerprint: frozenset[int] = frozenset()

    @property
    def is_read(self) -> bool:
        return self.source.outcome == "read"

    @property
    def holds_place(self) -> bool:
        return self.is_read if self.finished else time.monotonic() - self.started < _SLOW_SECONDS


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


class Gathering:
    """Searches for every query and reads the best results. Its findings stay readable if `run` is cancelled."""

    def __init__(self, runtime: Runtime, options: ResearchOptions, call: Call, deadline: float) -> None:
        self.searched: dict[str, str] = {}
        """For each finished search, why it gave nothing, or "" if it gave results."""
        self.finished = False
        self._runtime, self._options, self._call, self._deadline = runtime, options, call, deadline
        self._queries = options.all_queries
        self._candidates = Candidates(self._queries)
        self._attempts: list[_Attempt] = []
        self._changed = asyncio.Event()

    @property
    def sources(self) -> list[Source]:
        return [attempt.source for attempt in self._attempts]

    @property
    def pages(self) -> list[tuple[Source, Document]]:
        """Those that were read, in the order in which they were chosen, however they arrived."""
        return [(each.source, each.document) for each in self._attempts if each.document and each.is_read]

    async def run(self) -> None:
        """Raises if the options or settings allow no search."""
        try:
            await self._gather()
        except* WebpithError as errors:
            raise errors.exceptions[0] from None
        self.finished = True

    async def _gather(self) -> None:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._search(query)) for query in self._queries]
            while len(self.pages) < self._options.max_sources:
                self._changed.clear()
                while attempt := self._next_attempt():
                    self._attempts.append(attempt)
                    tasks.append(group.create_task(self._read(attempt)))
                if len(self.searched) == len(self._queries) and all(each.finished for each in self._attempts):
                    break
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.25):  # a source may turn slow without any event
                        await self._changed.wait()
            for task in tasks:
                task.cancel()

    def _next_attempt(self) -> _Attempt | None:
        """Each query has an even share of the places; what is left goes to the best of all once all have answered."""
        wanted = self._options.max_sources
        holding = [attempt.query for attempt in self._attempts if attempt.holds_place]
        if len(holding) >= wanted or len(self._attempts) >= _TRIES_A_SOURCE * wanted:
            return None
        takers: list[str | None] = []
        # With more queries than places the question, which comes last, leaves them to its sub-queries.
        sharing = self._queries[:-1] if len(self._queries) > wanted else self._queries
        for query in sorted(sharing, key=holding.count):
            share = max(wanted // len(sharing), 1)
            # A search that is still running may yet find better, so it gets only half of its share.
            if holding.count(query) < (share if query in self.searched else (share + 1) // 2):
                takers.append(query)
        if len(self.searched) == len(self._queries):
            takers.append(None)
        for taker in takers:
            if result := self._candidates.take(taker):
                url = page_address(result.url)
                source = Source(url=url, title=result.title, date=result.date, outcome="unfinished", time=timestamp())
                source.detail = "It had not answered when research ended."
                return _Attempt(source, taker, time.monotonic())
        return None

    def _offer(self, query: str, results: list[Result]) -> None:
        self._candidates.update(query, results)
        self._changed.set()

    async def _search(self, query: str) -> None:
        options = self._options
        asked = SearchOptions(
            query=query,
            limit=8 if len(self._queries) > 1 else max(8, options.max_sources + 4),
            include_domains=options.include_domains,
            exclude_domains=options.exclude_domains,
            recency=options.recency,
        )
        self._report(query, "searching")
        found = await search(self._runtime, asked, Call(by_model=True), on_results=partial(self._offer, query))
        self.searched[query] = "" if found.results else str(found.error or "The search found nothing.")
        self._report(query, "searched" if found.results else "failed")
        self._offer(query, found.results)

    async def _read(self, attempt: _Attempt) -> None:
        source = attempt.source
        self._report(source.url, "reading")
        try:
            async with asyncio.timeout(_SOURCE_SECONDS):
                await self._load(attempt)
        except TimeoutError:
            source.outcome, source.detail = "failed", f"timeout: Not read within {_SOURCE_SECONDS:g} s."
        except Exception as error:
            failure = failure_of(error)
            source.outcome, source.detail = "failed", f"{failure.code}: {failure.message}"
        attempt.finished = True
        self._report(source.url, source.outcome)
        self._changed.set()

    async def _load(self, attempt: _Attempt) -> None:
        source = attempt.source
        schedule = Schedule(min(self._deadline, time.monotonic() + _SOURCE_SECONDS))
        snapshot = (await load(self._runtime, parse_url(source.url), ReadRequest(), schedule)).snapshot
        document = snapshot.document
        if snapshot.is_binary or len(document.markdown.strip()) < _SHORTEST_CHARS:
            raise WebpithError("no_text", "The page has next to no text.")
        if "\r" in document.markdown:  # offsets must hold however a reader of the file treats line ends
            document = replace(document, markdown="\n".join(document.markdown.splitlines()), anchors=[])
        attempt.document = document
        attempt.fingerprint = await self._runtime.workers.run(fingerprint, document.markdown)
        source.url, source.via, source.id = snapshot.final_url, snapshot.via, snapshot.id
        source.title, source.date = document.title or source.title, document.date or source.date
        source.hash, source.time = hashlib.sha256(document.markdown.encode()).hexdigest(), timestamp()
        self._keep_unless_copy(attempt)

    def _keep_unless_copy(self, attempt: _Attempt) -> None:
        """A page that adds little to a better ranked one is a copy, whichever of the two answered first."""
        for other in [each for each in self._attempts if each.is_read]:
            better, worse = sorted((other, attempt), key=self._attempts.index)
            is_same = url_key(worse.source.url) == url_key(better.source.url)
            if is_same or repeats(worse.fingerprint, better.fingerprint):
                worse.source.outcome, worse.source.detail = "duplicate", f"A copy of {better.source.url}"
                if worse is attempt:
                    return
        if len(self.pages) < self._options.max_sources:
            attempt.source.outcome, attempt.source.detail = "read", ""

    def _report(self, item: str, state: str) -> None:
        self._call.report(item, state, len(self.pages), self._options.max_sources)
