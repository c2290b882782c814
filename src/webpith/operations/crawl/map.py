"""List a site's pages from its own lists and its start page, or a repository's files."""

import asyncio
import re
import time
from collections import Counter
from collections.abc import Iterable

from webpith.call import Call
from webpith.errors import WebpithError, timed_out
from webpith.printable import counted
from webpith.reading.readers import reader_context
from webpith.request import Schedule
from webpith.runtime import Runtime
from webpith.sites.maps import RepositoryMap
from webpith.sites.run import map_repository
from webpith.system.net.urls import Url, parse_typed_url, parse_url

from .catalogue import ranked, sections_of, spread
from .discovery import Discovery
from .listings import TitledLink, read_navigation
from .manual import find_manual, widen_to_manual
from .options import MapOptions, RouteRule
from .patterns import parse_patterns
from .politeness import Hosts
from .results import MappedPage, SiteMap, Source
from .scope import Scope, looks_like_asset, reason_to_skip, twin_of
from .visit import Job, linked_pages, read_with_links

MAX_MAPPED = 500_000

_FEEDS = 3
_PROBES = 12
_FEED_ADDRESS = re.compile(r"/(?:feed|rss|atom|index)\.xml$|\.(?:rss|atom)$|/(?:feed|rss)/?$", re.I)
_NO_TITLE = re.compile(r"\W*(?:next|prev(?:ious)?|up|back|here|(?:read |learn )?more)?(?: page| topic)?\W*", re.I)
_SOURCE_ORDER: tuple[Source, ...] = ("start", "links", "llms.txt", "feed", "sitemap")


async def map_site(runtime: Runtime, options: MapOptions, call: Call) -> SiteMap:
    start = parse_typed_url(options.url)
    runtime.secrets.refuse(start.href)
    seconds = options.timeout or runtime.settings.timeout
    survey = _Survey(runtime, start, Scope(options, by_model=call.by_model), call)
    await call.run_all([survey.run(time.monotonic() + seconds)], seconds)
    if survey.repository:
        return _of_repository(survey.repository, options, call)
    pages = survey.pages()
    if not pages and call.cancelled:
        raise WebpithError("cancelled", "The map was cancelled before a page was found.")
    if not pages:
        raise survey.failure or timed_out(seconds)
    origin = parse_url(survey.folder).origin
    paths = [page.url.partition("?")[0].removeprefix(survey.folder).removeprefix(origin) for page in pages]
    site_map = await asyncio.to_thread(_choose, survey.folder, pages, paths, options)
    site_map.notes[:0] = survey.notes(site_map)
    return site_map


class _Survey:
    """Gathers a site's addresses from its start page and its lists."""

    def __init__(self, runtime: Runtime, start: Url, scope: Scope, call: Call) -> None:
        self.folder = start.href
        self.repository: RepositoryMap | None = None
        self.failure: WebpithError | None = None
        self._runtime = runtime
        self._start = start
        self._scope = scope
        self._call = call
        self._hosts = Hosts(runtime)
        self._discovery = Discovery(runtime, self._hosts)
        self._found: dict[Source, dict[str, str]] = {source: {} for source in _SOURCE_ORDER}
        self._likely_assets: dict[str, tuple[Source, Url, str]] = {}
        self._has_pages_elsewhere = False
        self._notes: list[str] = []
        self._is_finished = False

    async def run(self, deadline: float) -> None:
        try:
            self.repository = await map_repository(reader_context(self._runtime, Schedule(deadline)), self._start)
        except WebpithError as error:
            if error.code == "not_found":
                raise
            self._notes.append(f"The repository's files could not be listed, so these are its page's links. {error}")
        if self.repository:
            return
        self._hosts.remember_login(self._start)
        feeds = await self._read_start()
        folder = parse_url(self.folder)
        await self._call.run_all(
            [self._read_llms_txt(folder), self._read_feeds(feeds), self._read_sitemaps(folder)], None
        )
        await self._probe_likely_assets()
        self._is_finished = not self._call.cancelled

    def pages(self) -> list[MappedPage]:
        """In one order, whichever source answered first. A markdown twin counts as its page."""
        pages: dict[str, MappedPage] = {}
        known = set[str]().union(*self._found.values())
        for source, found in self._found.items():
            for address, title in found.items():
                address = twin_of(address, known) or address
                if address.endswith("/index.html") and (folder := address.removesuffix("index.html")) in known:
                    address = folder
                page = pages.setdefault(address, MappedPage(address, title, "", []))
                page.title = page.title or title
                if source not in page.sources and "start" not in page.sources:
                    page.sources.append(source)
        return list(pages.values())

    def notes(self, site_map: SiteMap) -> list[str]:
        notes = self._notes + self._discovery.notes
        if self.failure:
            notes.append(f"The start page was not read: {self.failure}")
        if not self._is_finished:
            notes += [*self._hosts.notes, "Stopped before all of the site's lists were read: raise `timeout` for more."]
        elif list(site_map.sources) == ["start"]:
            notes.append("Only the start page was found: no link, sitemap, llms.txt or feed names another page here.")
        elif set(site_map.sources) <= {"start", "links"}:
            notes.append(
                "No sitemap or llms.txt lists these pages: only the start page's links are known. A pull finds more."
            )
        if self._has_pages_elsewhere and site_map.total < 10:
            notes.append("The site has pages outside this folder or the patterns: scope=host covers all of it.")
        if len(self._found["sitemap"]) >= MAX_MAPPED:
            notes.append(f"Only the first {MAX_MAPPED:,} pages of the sitemaps were counted: map a section.")
        return notes

    async def _read_start(self) -> list[TitledLink]:
        """Returns the feeds that it names. A folder may have no page of its own, and still be in the sitemap."""
        self._call.report(self._start.href, "reading", 0, 2)
        job = Job(self._start, RouteRule("*", "auto"))
        try:
            snapshot = await self._hosts.patiently(
                self._start, lambda: read_with_links(self._runtime, job, self._hosts.admit, bulk=False)
            )
        except WebpithError as error:
            if error.status is None and error.code != "robots_denied":
                raise
            is_file = "." in self._start.path.rpartition("/")[2]
            folder = self._start if is_file else parse_url(self._start.origin + self._start.path.rstrip("/") + "/")
            self.failure, self.folder = error, self._scope.add_start(folder, folder, [])
            return []
        final, document = parse_url(snapshot.final_url), snapshot.document
        self.folder = self._scope.add_start(self._start, final, document.links)
        links = linked_pages(document)
        manual = await find_manual(self._runtime, snapshot)
        if await widen_to_manual(self._scope, self._discovery, final, links, manual):
            self._notes.append(f"Nothing lies below {self.folder}, so the map is of the manual in its menu.")
            self.folder = manual
        self._found["start"][(self._scope.locate(final.page_address) or final).page_address] = document.title
        titled, feeds = list[TitledLink](), list[TitledLink]()
        if snapshot.is_html and snapshot.body:
            titled, feeds = await self._runtime.workers.run(
                read_navigation, snapshot.body, snapshot.charset, final.href
            )
        titles = {link.url: link.title for link in reversed(titled) if not _NO_TITLE.fullmatch(link.title)}
        feeds += [TitledLink(link) for link in links if _FEED_ADDRESS.search(link)]
        self._add("links", (TitledLink(link, titles.get(link, "")) for link in links if not _FEED_ADDRESS.search(link)))
        return feeds

    async def _read_sitemaps(self, folder: Url) -> None:
        async for sitemap, addresses in self._discovery.sitemaps(folder):
            self._call.report(sitemap, "read", 1, 2)
            for start in range(0, len(addresses), 2000):
                self._add("sitemap", map(TitledLink, addresses[start : start + 2000]))
                await asyncio.sleep(0)
                if len(self._found["sitemap"]) >= MAX_MAPPED:
                    return

    async def _read_llms_txt(self, folder: Url) -> None:
        self._add("llms.txt", await self._discovery.llms_txt(folder))

    async def _read_feeds(self, feeds: list[TitledLink]) -> None:
        on_site = {url.href: url for feed in feeds if (url := self._scope.locate(feed.url))}
        for url in list(on_site.values())[:_FEEDS]:
            self._add("feed", await self._discovery.feed(url))

    def _add(self, source: Source, links: Iterable[TitledLink]) -> None:
        for link in links:
            if not (url := self._scope.locate(link.url)) or reason_to_skip(url):
                continue
            if not self._scope.holds(url):
                self._has_pages_elsewhere |= not looks_like_asset(url)
            elif looks_like_asset(url) and source != "sitemap":  # a sitemap lists pages
                self._likely_assets.setdefault(url.page_address, (source, url, link.title))
            else:
                self._found[source].setdefault(url.page_address, link.title)

    async def _probe_likely_assets(self) -> None:
        """Those with a title come first: a link to an image mostly has no words."""
        unknown = [found for address, found in self._likely_assets.items() if address not in self._found["sitemap"]]
        unknown.sort(key=lambda found: not found[2])
        if len(unknown) > _PROBES:
            count = counted(len(unknown) - _PROBES, "link")
            self._notes.append(f"Not listed: {count} named like images, scripts or archives. A pull asks for each.")
        for source, url, title in unknown[:_PROBES]:
            if await self._discovery.has_page(url):
                self._found[source].setdefault(url.page_address, title)


def _of_repository(repository: RepositoryMap, options: MapOptions, call: Call) -> SiteMap:
    include, exclude = (parse_patterns(texts, by_model=call.by_model) for texts in (options.include, options.exclude))
    files = [
        file
        for file in repository.files
        if (not include or any(pattern.matches_path("/" + file.path) for pattern in include))
        and not any(pattern.matches_path("/" + file.path) for pattern in exclude)
    ]
    pages = [MappedPage(file.url, file.path, "", ["repository"]) for file in files]
    site_map = _choose(repository.url, pages, [file.path for file in files], options)
    site_map.overview = repository.overview
    site_map.notes[:0] = repository.notes
    return site_map


def _choose(url: str, pages: list[MappedPage], paths: list[str], options: MapOptions) -> SiteMap:
    for page, section in zip(pages, sections_of(paths), strict=True):
        page.section = section
    matching = ranked(pages, paths, options.query)[: options.limit] if options.query.strip() else []
    taken = {page.url for page in matching}
    return SiteMap(
        url=url,
        total=len(pages),
        pages=matching + spread([page for page in pages if page.url not in taken], options.limit - len(matching)),
        matching=len(matching),
        sections=dict(sorted(Counter(page.section for page in pages).items())),
        sources=dict(Counter(source for page in pages for source in page.sources)),
        notes=["No address or title has a word of the query."] if options.query.strip() and not matching else [],
    )
