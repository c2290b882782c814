"""The crawl: which addresses are read, and what each turns out to be.

It has three phases: the links from the start pages, breadth first; what the sitemaps add; and the folder's pages that
neither reached. In each, a window of queued addresses is read at once, but the replies are taken in the order of the
queue, so that a site always gives the same result. An address proves to be a page (`reached`), another page's copy or
redirect (`folded`), `gone`, a failure, or something to skip. Pages go to the `PulledFolder`, which stages changes.
"""

import asyncio
from collections import deque
from collections.abc import Iterable

from webpith.call import Call
from webpith.errors import Failure, WebpithError
from webpith.system.net.urls import Url, parse_url

from .canonical import ResolvedPage
from .discovery import Discovery
from .folder import PulledFolder
from .frontier import Frontier, QueuedLink
from .loader import PageLoader
from .manual import widen_to_manual
from .options import PullOptions
from .results import FailedPage
from .scope import Scope
from .traps import SessionParameters, is_calendar
from .visit import Reading

_READ_AHEAD = 8  # times the loader's capacity: how far the others go on while one page is slow
_NOT_FAILURES = ("robots_denied", "out_of_scope")


class Crawler:
    """One pull's walk through a site. Its public attributes are what it has found."""

    def __init__(
        self,
        options: PullOptions,
        starts: list[Url],
        scope: Scope,
        loader: PageLoader,
        discovery: Discovery,
        folder: PulledFolder,
        call: Call,
    ) -> None:
        self.reached: dict[str, None] = {}
        self.gone: dict[str, None] = {}
        """Addresses that are no page, or none of their own."""
        self.folded: dict[str, str] = {}
        self.failures: list[FailedPage] = []
        self.moved_out: list[FailedPage] = []
        """Pages of the folder that now redirect out of the scope."""
        self.sources: dict[str, str] = {}
        """For each address that the site still names, the page or list that named it first."""
        self.start_pages = {start.page_address for start in starts}
        self.adapted: dict[str, int] = {}
        self.site_folders: list[str] = []
        self.notes: list[str] = []
        self.max_requests = 10 * options.max_pages + 200
        self.requests = 0
        session_parameters = SessionParameters(folder.state.facts.session_parameters)
        self.frontier = Frontier(scope, starts, self.max_requests, session_parameters)
        self.left = 0
        self._options = options
        self._starts = starts
        self._scope = scope
        self._loader = loader
        self._discovery = discovery
        self._folder = folder
        self._call = call
        self._originals: dict[str, str] = {}
        self._dateless_hashes: set[str] = set()
        self._max_pages = options.max_pages
        self._is_rechecking = False
        folder.normalise = self.frontier.normalise

    @property
    def has_followed_all_links(self) -> bool:
        is_whole = all(failed.error.code == "not_found" for failed in self.failures)
        return is_whole and not self.left and not self.moved_out and self._options.depth is None

    async def run(self) -> None:
        await self._drain()
        if self.site_folders and self._options.depth is None:
            await self._follow_sitemaps()
            await self._recheck_unreached()

    async def _follow_sitemaps(self) -> None:
        for folder in dict.fromkeys(self.site_folders):
            if self.left:
                return
            self._call.report(folder, "sitemaps", len(self.reached), len(self.reached))
            lists = self._discovery.for_pull(parse_url(folder), with_llms_txt=len(self.reached) == 1)
            async for source, links in lists:
                self.frontier.offer(links, QueuedLink("", 1, source))
                await self._drain()
                if self.left:
                    return

    async def _recheck_unreached(self) -> None:
        """A page that nothing links to any more is only removed once the site says that it is gone."""
        known = self.reached.keys() | self.gone.keys() | self.sources.keys()
        if not (unreached := [url for url in self._folder.state.pages if url not in known]):
            return
        first, left = self.frontier, self.left
        self.frontier = Frontier(self._scope, [], self._options.max_pages, SessionParameters(set()))
        self.frontier.skipped = first.skipped
        self.frontier.offer(unreached, QueuedLink("", 1, "an earlier pull"))
        self._is_rechecking, self._max_pages = True, len(self.reached) + self._options.max_pages
        self.max_requests += self._options.max_pages
        await self._drain()
        self.frontier, self.left = first, left and first.count_without(self.reached)

    async def _drain(self) -> None:
        window: deque[tuple[QueuedLink, asyncio.Task[ResolvedPage | Failure]]] = deque()
        try:
            while True:
                room = min(self._max_pages - len(self.reached), self.max_requests - self.requests)
                while len(window) < min(room, _READ_AHEAD * self._loader.capacity):
                    if not (entry := self.frontier.take(is_idle=not window)):
                        break
                    if not self._is_known(entry):
                        window.append((entry, asyncio.create_task(self._obtain(entry))))
                if not window:
                    return
                entry, task = window[0]
                outcome = await task
                window.popleft()
                if not self._is_known(entry):
                    self.requests += 1
                    await self._take(entry, outcome)
                total = min(len(self.reached) + len(window) + len(self.frontier), self._max_pages)
                state = "failed" if isinstance(outcome, Failure) else "read"
                self._call.report(entry.href, state, len(self.reached), total)
        finally:
            self.left = len(window) + self.frontier.count_without(self.reached)
            for _, task in window:
                task.cancel()
            await asyncio.gather(*(task for _, task in window), return_exceptions=True)

    def _is_known(self, entry: QueuedLink) -> bool:
        """Since it was queued, a redirect led to it, or its session id was found out."""
        if not entry.source:
            return False
        href = (self.frontier.normalise(entry.href) or entry.href) if "?" in entry.href else entry.href
        if href != entry.href and href in self.reached and entry.href in self._folder.state.pages:
            self._fold([entry.href], href)
        return href in self.reached or href in self.folded

    async def _obtain(self, entry: QueuedLink) -> ResolvedPage | Failure:
        try:
            page = ResolvedPage(await self._loader.read(parse_url(entry.href), is_start=not entry.source))
        except WebpithError as error:
            if error.failure.phase == "store" or error.code in ("invalid_argument", "invalid_setting", "cluster_error"):
                raise
            return error.failure
        if entry.source:
            await page.follow_canonical(self._loader, self._scope)
        return page

    async def _take(self, entry: QueuedLink, page: ResolvedPage | Failure) -> None:
        if not self._is_rechecking:
            self.sources[entry.href] = entry.source
        if isinstance(page, Failure):
            self._fail(entry, page)
            return
        if not entry.source:
            await self._add_start(entry, page.reading)
            await page.follow_canonical(self._loader, self._scope)
        visit = page.reading.visit
        url = parse_url(self.frontier.normalise(visit.final_url) or visit.final_url)
        address = url.page_address
        if not self._is_rechecking:
            self.sources.setdefault(address, entry.source)
        if not entry.source:
            self.start_pages.add(address)
        original = address if address in self.reached else self._originals.get(visit.content_hash, address)
        is_copy = original in self.reached
        if visit.failure:
            self._fail(entry, visit.failure)
        elif not visit.digest:
            self.frontier.skipped[entry.href] = visit.skipped or "A file with no text."
        else:
            if is_copy:
                self.frontier.session_parameters.learn(url, parse_url(original))
            else:
                await self._keep(url, page.reading)
            self._fold((entry.href, *page.aliases, address), original)
        self._follow(entry, address, page, is_copy)

    async def _add_start(self, entry: QueuedLink, reading: Reading) -> None:
        visit, facts = reading.visit, self._folder.state.facts
        final = parse_url(visit.final_url)
        folder = self._scope.add_start(parse_url(entry.href), final, visit.links)
        if not folder.startswith(parse_url(entry.href).origin + "/"):
            self.notes.append(f"The start page redirects, so the pull is of {folder}.")
        if self._options.depth != 0 and (
            manual := await widen_to_manual(self._scope, self._discovery, final, visit.links, visit.manual)
        ):
            self.notes.append(f"Nothing lies below {folder}, so the pull is of the manual in its menu, {manual}.")
            facts.base, folder = None if facts.base == folder else facts.base, manual
        self.site_folders.append(folder)
        self._folder.forget_links()
        if facts.base is None:
            folder = self._scope.widened(folder)
            for start in self._starts[1:]:
                while folder and not (start.origin + start.path + "/").startswith(folder):
                    folder = folder[: folder.rfind("/", 0, -1) + 1] if folder.count("/") > 3 else ""
            facts.base = folder

    async def _keep(self, url: Url, reading: Reading) -> None:
        visit, address = reading.visit, url.page_address
        self.reached[address], self._originals[visit.content_hash] = None, address
        self.gone.pop(address, None)
        self.frontier.mark(address)
        if visit.fingerprint and (selector := self._loader.selector_for(url)):
            if visit.adapted:
                self.adapted[selector] = self.adapted.get(selector, 0) + 1
            self._folder.state.facts.fingerprints[selector] = visit.fingerprint
        await self._folder.add(url, reading)

    def _fold(self, addresses: Iterable[str], original: str) -> None:
        for address in addresses:
            if address not in self.reached:
                self.folded[address] = self._folder.state.aliases[address] = original
                self.gone[address] = None
                self.frontier.mark(address)

    def _follow(self, entry: QueuedLink, address: str, page: ResolvedPage, is_copy: bool) -> None:
        if self._options.depth is not None and entry.depth >= self._options.depth:
            self.frontier.decline(page.links, f"Beyond depth={self._options.depth}.")
        elif self._is_rechecking:
            self.frontier.decline(page.links, "Only linked from pages that this pull did not get to by links.")
        elif is_copy and entry.from_copy:  # a copy's menu may lead somewhere new, but not for ever
            self.frontier.decline(page.links, "Only linked from copies of other pages.")
        else:
            dateless = page.reading.visit.dateless_hash
            like = QueuedLink("", entry.depth + 1, address, entry.calendar_steps, is_copy)
            is_repeat = dateless in self._dateless_hashes
            self.frontier.offer(page.links, like, calendar=is_calendar(address), is_repeat=is_repeat)
            self._dateless_hashes.add(dateless)

    def _fail(self, entry: QueuedLink, failure: Failure) -> None:
        failed = FailedPage(entry.href, entry.source, failure)
        # Slide shows and API consoles use hash routes for parts of a page that was read without a browser.
        is_unreadable_route = "#" in entry.href and failure.code == "empty_shell" and failure.phase != "browser"
        if failure.code == "out_of_scope" and entry.href in self._folder.state.pages:
            self.moved_out.append(failed)
        elif entry.source and (failure.code in _NOT_FAILURES or is_unreadable_route):
            self.frontier.skipped[entry.href] = failure.message
        elif failure.code == "not_found" and entry.source:
            self.gone[entry.href] = None
            self._folder.state.aliases.pop(entry.href, None)
            if not self._is_rechecking:
                self.failures.append(failed)
        else:
            self.failures.append(failed)
