"""The lists that a site keeps of its own pages: sitemaps, llms.txt and feeds."""

import asyncio
import re
from collections import deque
from collections.abc import AsyncIterator

from webpith.errors import WebpithError
from webpith.printable import one_line
from webpith.runtime import Runtime
from webpith.system.net.messages import Response
from webpith.system.net.urls import Url, parse_url, same_site

from .listings import MAX_SITEMAP_BYTES, TitledLink, read_feed_links, read_llms_txt, read_sitemap
from .politeness import Hosts
from .probe import reason_against

MAX_SITEMAPS = 1000

_LIST_BYTES = 10 * 1024 * 1024
_AT_ONCE = 4
_NAMED_FAULTS = 5


class Discovery:
    """Finds and reads a site's lists, each once."""

    def __init__(self, runtime: Runtime, hosts: Hosts) -> None:
        self.notes: list[str] = []
        self._runtime = runtime
        self._hosts = hosts
        self._asked: set[str] = set()
        self._faults = 0

    def afresh(self) -> "Discovery":
        """For a look at the lists that leaves them unread by this one."""
        return Discovery(self._runtime, self._hosts)

    async def has_page(self, url: Url) -> bool:
        """True as well if the site fails to say."""

        async def admit(hop: Url) -> None:
            if not same_site(hop, url):
                raise WebpithError("out_of_scope", "It redirects to another site.")
            await self._hosts.admit(hop)

        try:
            return not await reason_against(self._hosts, url, admit)
        except WebpithError as error:
            return error.code != "not_found"

    async def for_pull(self, folder: Url, *, with_llms_txt: bool) -> AsyncIterator[tuple[str, list[str]]]:
        """llms.txt mostly names twins of pages, so it is only for a site whose start page leads nowhere."""
        async for source, links in self.sitemaps(folder):
            yield source, links
        if with_llms_txt:
            yield folder.origin + "/llms.txt", [link.url for link in await self.llms_txt(folder)]

    async def sitemaps(self, folder: Url) -> AsyncIterator[tuple[str, list[str]]]:
        """Each sitemap's address and pages: those that robots.txt names, the folder's own and the root's."""
        try:
            declared = _parsed(list((await self._hosts.robots(folder)).sitemaps), folder)
        except WebpithError:
            declared = []
        words = set(re.findall(r"\w+", folder.path))
        waiting = deque((url, True) for url in declared)
        waiting += [(url, False) for url in _places(folder, "sitemap.xml")]
        spares = [] if declared else _parsed(["/sitemap_index.xml", "/sitemap.xml.gz"], folder)
        requests, has_found = 0, False
        while waiting or (spares and not has_found):
            waiting = waiting or deque([(spares.pop(0), False)])
            batch = [waiting.popleft() for _ in range(min(_AT_ONCE, len(waiting)))]
            replies = await asyncio.gather(*(self._get(url, MAX_SITEMAP_BYTES, is_named) for url, is_named in batch))
            for (url, is_named), response in zip(batch, replies, strict=True):
                if response is None:
                    continue
                isolate = len(response.body) > 500_000
                sitemap = await self._runtime.workers.run(read_sitemap, response.body, response.url, isolate=isolate)
                has_found = has_found or bool(sitemap.pages or sitemap.children)
                if sitemap.fault and (is_named or sitemap.pages):
                    self._note_fault(f"The sitemap {one_line(url.href, 120)} {sitemap.fault}.")
                children = [c for c in _parsed(sitemap.children, url) if same_site(c, url) or same_site(c, folder)]
                # Those named after the section come first: time may run out on a large site.
                children.sort(key=lambda child: -len(words.intersection(re.findall(r"[^\W_]+", child.path))))
                waiting += [(child, True) for child in children]
                yield url.href, sitemap.pages
            requests += len(batch)
            if requests >= MAX_SITEMAPS and waiting:
                self.notes.append(f"{len(waiting):,} more sitemaps were not read: {MAX_SITEMAPS:,} is the limit.")
                return

    async def llms_txt(self, folder: Url) -> list[TitledLink]:
        replies = await asyncio.gather(*(self._get(url, _LIST_BYTES, False) for url in _places(folder, "llms.txt")))
        return [link for reply in replies if reply for link in read_llms_txt(reply.text, reply.url)]

    async def feed(self, url: Url) -> list[TitledLink]:
        response = await self._get(url, _LIST_BYTES, True)
        if response is None:
            return []
        return await self._runtime.workers.run(read_feed_links, response.body, response.charset, response.url)

    async def _get(self, url: Url, max_bytes: int, is_named: bool) -> Response | None:
        """A file that the site names is worth a note if it fails. One that is guessed must pass robots.txt."""
        if url.href in self._asked:
            return None
        self._asked.add(url.href)
        try:
            return await self._hosts.get(url, max_bytes, None if is_named else self._hosts.admit)
        except WebpithError as error:
            if is_named or error.failure.retryable:
                self._note_fault(f"{one_line(url.href, 120)} was not read. {error.failure.message}")
            return None

    def _note_fault(self, note: str) -> None:
        self._faults += 1
        if self._faults <= _NAMED_FAULTS + 1:
            self.notes.append(note if self._faults <= _NAMED_FAULTS else "More of the site's lists could not be read.")


def _places(folder: Url, name: str) -> list[Url]:
    """In the folder, in the first two above it (a product's or a version's), and at the root."""
    parts = folder.path.split("/")[:-1]
    depths = dict.fromkeys((len(parts), min(len(parts), 3), min(len(parts), 2), 1))
    return [parse_url(f"{folder.origin}{'/'.join(parts[:depth])}/{name}") for depth in depths]


def _parsed(addresses: list[str], base: Url) -> list[Url]:
    urls = []
    for address in addresses:
        try:
            urls.append(parse_url(address, base.href))
        except WebpithError:
            continue
    return urls
