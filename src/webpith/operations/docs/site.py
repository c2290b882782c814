"""Answer a question from a documentation site, reading only the pages that it needs."""

import time
from contextlib import suppress

from webpith.call import Call
from webpith.content.editions import is_language, split_version, versions_agree
from webpith.content.passages import Question
from webpith.content.passages.definitions import parse_symbol
from webpith.errors import WebpithError, timed_out
from webpith.operations.crawl.manual import manual_of
from webpith.printable import counted, duration
from webpith.recent import Recent
from webpith.request import Via
from webpith.runtime import Runtime
from webpith.snapshot import Snapshot
from webpith.system.net.urls import Url, parse_url

from . import indexes
from .findings import Findings
from .leads import Frontier, Sought
from .manual import Manual, stated_version
from .pulled import search_pulled
from .requests import MOST_REQUESTS, SiteRequests
from .walk import Walk, failure_notes


async def search_site(
    runtime: Runtime, url: Url, question: Question, max_chars: int, call: Call, version: str = ""
) -> Findings:
    """`version` is the one that is wanted, if the site has several. Raises if not even the first page can be read."""
    findings = None
    with suppress(WebpithError):  # a store that can't be read leaves the site itself
        findings = await search_pulled(runtime, url, question, max_chars, call)
    findings = findings or await _SiteSearch(runtime, url, question, max_chars, call, version).findings()
    if version and findings.version and not versions_agree(version, findings.version):
        findings.notes.append(f"This site describes version {findings.version}, not {version}.")
    return findings


def _recent_manuals(_: Runtime) -> Recent[Manual]:
    """By the id of the start page. Sorting out a large site's addresses takes longer than ranking them."""
    return Recent(8)


class _SiteSearch:
    """One question to one site: its start page, then its own index if it has one, then a walk."""

    def __init__(
        self, runtime: Runtime, url: Url, question: Question, max_chars: int, call: Call, version: str
    ) -> None:
        self._runtime, self._url, self._question, self._call = runtime, url, question, call
        self._max_chars, self._wanted_version = max_chars, version
        self._requests = SiteRequests(runtime, time.monotonic() + runtime.settings.timeout)
        self._requests.remember_login(url)
        self._begun: tuple[Snapshot, Manual, Frontier, Walk] | None = None
        self._listing = indexes.Listing()
        self._is_finished = False

    async def findings(self) -> Findings:
        seconds = self._runtime.settings.timeout
        await self._call.run_all([self._search()], seconds)
        if not self._begun:
            error = WebpithError("cancelled", "The call was stopped.") if self._call.cancelled else timed_out(seconds)
            raise WebpithError.like(error, message=" ".join([error.failure.message, *self._requests.notes]))
        start, manual, frontier, walk = self._begun
        await walk.choose()
        version = stated_version(start)
        account = " ".join([*_edition(start.final_url, version), self._extent(walk, len(frontier))])
        notes = [account, *self._requests.notes, *failure_notes(walk)]
        symbol = parse_symbol(self._question.text)
        if symbol and not symbol.is_plain_word and not walk.choice.is_definition and self._listing.advice:
            notes.append(f"No definition of `{symbol}` was found. {self._listing.advice}")
        if not self._is_finished:
            notes.append("The search was stopped early. Ask again to go on: what was read is saved.")
        elif walk.choice.is_weak and len(walk.pages) + len(walk.failures) < len(frontier):
            notes.append(f"A pull of {manual.folder} would let every page be searched.")
        return Findings(walk.choice, version, notes)

    async def _search(self) -> None:
        start, manual, index = await self._open(self._url)
        if entrance := manual.entrance(start.document.links, self._wanted_version):
            start, manual, index = await self._open(parse_url(entrance))
        via: Via = "http" if start.via == "http" else "auto"

        async def stay_inside(url: Url) -> None:
            if via == "http" and not manual.holds(url):
                raise WebpithError("out_of_scope", "It redirects out of the manual.")
            await self._requests.admit(url)

        async def read(address: str) -> Snapshot:
            return await self._requests.page(parse_url(address), via, stay_inside)

        frontier = Frontier(self._question, manual.admit)
        walk = Walk(self._runtime, frontier, read, self._question, self._max_chars, self._call)
        self._begun = start, manual, frontier, walk
        await walk.add_page(start)
        site = indexes.Site(self._requests, start, manual.folder, Sought(self._question))
        listing = self._listing = await indexes.read(site, index)
        walk.follows_links = not listing.has_text
        frontier.add(listing.leads)
        walk.add_passages([passage for passage in listing.passages if manual.locate(passage.page)])
        await walk.run(lambda: self._requests.count < MOST_REQUESTS)
        self._is_finished = True

    async def _open(self, url: Url) -> tuple[Snapshot, Manual, indexes.Found | None]:
        start = await self._requests.page(url, "auto")
        index = indexes.recognise(start)
        manuals = self._runtime.shared(_recent_manuals)
        if not start.id or not (manual := manuals.get(start.id)):
            root = index.root if index else ""
            if not root and start.is_html and start.body:
                root = await self._runtime.workers.run(manual_of, start.body, start.charset, start.final_url)
            manual = manuals[start.id] = Manual(url, start, root)
        return start, manual, index

    def _extent(self, walk: Walk, known: int) -> str:
        """How much of the site was looked at."""
        chosen_by = f"the site's {self._listing.name}" if self._listing.name else "their links"
        age = max((time.time() - page.checked for page in walk.pages.values()), default=0)
        staleness = f"; saved copies are up to {duration(age)} old" if age > 60 else ""
        return f"Read {len(walk.pages)} of {counted(known, 'known page')}, chosen by {chosen_by}{staleness}."


def _edition(url: str, version: str | None) -> list[str]:
    """Sentences that name a manual's version and language, as far as they are known."""
    if not version and (place := split_version(url)):
        version = place.version
    language = next(filter(is_language, parse_url(url).path.split("/")[:-1]), None)
    return [f"{kind} {name}." for kind, name in (("Version", version), ("Language", language)) if name]
