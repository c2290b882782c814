"""Decide which of a finished crawl's staged changes reach the folder."""

import asyncio
import math
import time
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from webpith.errors import Failure, failure
from webpith.printable import counted
from webpith.runtime import Runtime

from .crawler import Crawler
from .differences import Difference, Versions, compare_pages
from .folder import PulledFolder
from .notice_phrases import says_not_found
from .notices import Notice, find_notices
from .results import FailedPage
from .state import Sighting

_PAGES_A_JOB = 50
_JOBS_AT_ONCE = 8
_BOILERPLATE_SAMPLES = 4
_WEEK = 7 * 86400
_HINT = "Pull again later. If the change is real, accept=true takes it."


class Verdict(Struct):
    """What a review decided. All that is staged and not named here is applied."""

    withheld: set[str] = set()
    """Addresses whose change is not applied."""
    gone: list[str] = []
    """Pages to remove."""
    failures: list[FailedPage] = []


class Review:
    """Withholds what looks like a notice, until enough pulls have seen the same to take it for the page."""

    def __init__(self, runtime: Runtime, crawler: Crawler, folder: PulledFolder, selectors: list[str]) -> None:
        self._runtime = runtime
        self._crawler = crawler
        self._folder = folder
        self._state = folder.state
        self._has_new_selectors = selectors != folder.state.facts.selectors
        folder.state.facts.selectors = selectors
        self._verdict = Verdict(gone=[url for url in crawler.gone if url in folder.state.pages])

    def accept_all(self) -> Verdict:
        self._state.facts.sightings = {}
        self._verdict.gone += [failed.url for failed in self._crawler.moved_out]
        return self._verdict

    async def judge(self) -> Verdict:
        crawler, verdict = self._crawler, self._verdict
        differences = await self._compare(self._changed())
        without_menu = {page.url for page in differences if page.is_unrelated and not await self._has_menu(page.url)}
        notices = find_notices(differences, without_menu)
        # New pages are only compared where one may be a notice, as there can be very many.
        if new := self._new(self._folder.staged if notices else self._folder.with_notice_phrase):
            differences += await self._compare(new)
            notices = find_notices(differences, without_menu)
        if self._has_new_selectors:  # so pages are expected to shrink
            notices = [notice for notice in notices if notice.others or notice.difference.has_notice_phrase]
        is_down = self._is_start_down(notices)
        # While a linked page fails, the links that it had are unknown.
        knows_links = crawler.has_followed_all_links and not any(
            notice.difference.url in crawler.sources and not notice.difference.is_new for notice in notices
        )
        self._weigh(self._with_fallbacks(differences, notices), is_down=is_down, knows_links=knows_links)
        if verdict.withheld:
            self._withhold_dependents()
        if verdict.withheld.intersection(crawler.start_pages):  # a site that is down may also answer 404
            verdict.withheld.update(verdict.gone)
        verdict.gone = [url for url in verdict.gone if url not in verdict.withheld]
        for failed in crawler.moved_out:
            error = failure("site_notice", f"{failed.error.message} Its file is kept.", _HINT)
            verdict.failures.append(FailedPage(failed.url, failed.linked_from, error))
        return verdict

    def _shown_at(self, url: str) -> str:
        """The digest of what an address now gives, be it a page of its own or another's."""
        url = self._crawler.folded.get(url, url)
        page = self._folder.staged.get(url) or self._state.pages.get(url)
        return page.digest if page else ""

    def _changed(self) -> list[str]:
        return [url for url in (*self._folder.staged, *self._crawler.folded) if url in self._state.pages]

    def _new(self, pages: Iterable[str]) -> list[str]:
        """Those of these pages that the folder lacks, and the other new addresses that gave the same."""
        new = dict.fromkeys(url for url in pages if url not in self._state.pages)
        copies = [url for url, page in self._crawler.folded.items() if page in new and url not in self._state.pages]
        return [*new, *copies]

    async def _compare(self, urls: list[str]) -> list[Difference]:
        if not urls:
            return []
        held = list(self._state.pages.values())
        sample = held[:: max(len(held) // _BOILERPLATE_SAMPLES, 1)][:_BOILERPLATE_SAMPLES]
        others = {page.url: packed async for batch in self._folder.with_contents(sample) for page, packed in batch}
        copies = Counter(map(self._shown_at, urls))
        slots = asyncio.Semaphore(_JOBS_AT_ONCE)

        async def compare(batch: list[str]) -> list[Difference]:
            old = {url: self._state.pages[url].digest for url in batch if url in self._state.pages}
            new = {url: self._shown_at(url) for url in batch}
            async with slots:
                contents = await self._state.contents([*old.values(), *new.values()])
                versions = [
                    Versions(url, contents.get(old.get(url, ""), b""), contents[new[url]], copies[new[url]] > 1)
                    for url in batch
                    if new[url] in contents
                ]
                return await self._runtime.workers.run(compare_pages, versions, others, isolate=len(urls) > 20)

        jobs = (compare(urls[start : start + _PAGES_A_JOB]) for start in range(0, len(urls), _PAGES_A_JOB))
        return [difference for found in await asyncio.gather(*jobs) for difference in found]

    async def _has_menu(self, url: str) -> bool:
        """A link to the start does not count: a notice often has that one."""
        read = await self._state.earlier(url)
        links = set(read.visit.links if read else ()) - {url, *self._crawler.start_pages}
        return not links.isdisjoint(self._state.pages)

    def _is_start_down(self, notices: list[Notice]) -> bool:
        """The start page shows a notice, and no other page of the folder was read to show that the site is up."""
        suspects = {notice.difference.url for notice in notices}
        others = self._state.pages.keys() - self._crawler.start_pages
        is_up = not others or any(url in others and url not in suspects for url in self._crawler.reached)
        return not is_up and not suspects.isdisjoint(self._crawler.start_pages)

    def _with_fallbacks(self, differences: list[Difference], notices: list[Notice]) -> list[Notice]:
        """Many servers give the front page for one that they can't find, however long it is."""
        crawler, suspects = self._crawler, {notice.difference.url for notice in notices}
        return notices + [
            Notice(difference, 0)
            for difference in differences
            if crawler.folded.get(difference.url) in crawler.start_pages
            and difference.url in crawler.sources
            and difference.url not in suspects
            and not difference.is_new
        ]

    def _weigh(self, notices: list[Notice], *, is_down: bool, knows_links: bool) -> None:
        """Withhold each notice that has not lasted long enough, and remember since when it is seen."""
        facts, suspects = self._state.facts, {notice.difference.url for notice in notices}
        earlier, facts.sightings = facts.sightings, {}
        copies = Counter(notice.difference.gained_hash for notice in notices)
        for notice in notices:
            page = notice.difference
            is_unlinked = knows_links and page.url not in self._crawler.sources
            if page.is_new:
                self._withhold(page.url, _explain(notice))
                continue
            if self._is_merged(notice, suspects, is_unlinked=is_unlinked):
                continue
            # No link is left, and it shows neither "try again later" nor what most of the site shows.
            is_retired = (
                is_unlinked
                and (says_not_found(page.excerpt) or not page.has_notice_phrase)
                and 2 * notice.others < len(self._state.pages)
            )
            text = "" if is_retired else page.gained_hash  # one with a new id each time never lasts
            sighting = earlier.get(page.url)
            if sighting is None or sighting.text != text:
                sighting = Sighting(text, facts.pull, time.time())
            pulls, seconds = (2, 0) if is_retired else _wait_for(notice, is_copy=copies[page.gained_hash] > 1)
            if is_down or facts.pull - sighting.first_pull + 1 < pulls or time.time() - sighting.since < seconds:
                facts.sightings[page.url] = sighting
                self._withhold(page.url, _explain(notice))
            elif is_retired and (notice.others or page.has_notice_phrase) and page.url in self._folder.staged:
                self._verdict.gone.append(page.url)  # its new text is no page either

    def _is_merged(self, notice: Notice, suspects: set[str], *, is_unlinked: bool) -> bool:
        """The address now leads to a page that the folder has long had, and that is as it should be."""
        target = self._crawler.folded.get(notice.difference.url, "")
        if target not in self._state.pages or target in suspects:
            return False
        is_fallback = notice.others or notice.difference.has_notice_phrase or target in self._crawler.start_pages
        return is_unlinked or not is_fallback

    def _withhold(self, url: str, error: Failure) -> None:
        self._verdict.withheld.add(url)
        self._verdict.failures.append(FailedPage(url, self._crawler.sources.get(url, ""), error))

    def _withhold_dependents(self) -> None:
        """A notice's own address, its other copies, and the new pages that only it links to."""
        crawler, withheld = self._crawler, self._verdict.withheld
        new = [url for url in self._folder.staged if url not in self._state.pages]
        withheld |= {crawler.folded.get(url, "") for url in withheld}.intersection(new)
        for url in new:  # in the order of the crawl, so a page comes after the one that named it
            if crawler.sources.get(url) in withheld:
                withheld.add(url)
        for url, original in crawler.folded.items():
            if original in withheld and url not in withheld:
                withheld.add(url)
                if self._state.earlier_aliases.get(url) != original:
                    self._withhold(url, failure("site_notice", f"It shows the same as {original}.", _HINT))


def _wait_for(notice: Notice, *, is_copy: bool) -> tuple[int, float]:
    """The pulls and seconds for which a text must stay: more, the more it is like a notice."""
    page = notice.difference
    if notice.others and not page.keeps_title:
        return 3, math.inf  # a login wall can stay for ever
    if is_copy or page.has_notice_phrase:
        return 3, _WEEK
    return 2 if page.keeps_title and not notice.others else 3, 0


def _explain(notice: Notice) -> Failure:
    page = notice.difference
    if page.is_new and says_not_found(page.excerpt):  # a dead link, which spoils nothing
        return failure("not_found", f'The site answers with status 200, but shows "{page.excerpt}".')
    what = f"the same as {counted(notice.others, 'other page')}" if notice.others else "something else in its place"
    outcome = "It was not saved." if page.is_new else "Its file is kept."
    return failure("site_notice", f'The site shows {what}: "{page.excerpt}". {outcome}', _HINT)
