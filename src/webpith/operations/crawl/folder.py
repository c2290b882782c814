"""The pulled folder: pages go into the state, then into their files, then into the search index.

A first pull writes pages as they come. Whatever would change an earlier pull's result is only staged, and `apply`
takes it in once the crawl has ended and been reviewed. Every step can be done again, so a kill loses nothing.
"""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from webpith.call import Call
from webpith.content.passages import Entries
from webpith.printable import one_line
from webpith.runtime import Runtime
from webpith.system.net.urls import Url, parse_url
from webpith.system.store.documents import PulledPage
from webpith.system.store.output import OutputFolder
from webpith.system.store.versions import FRONT_PAGE

from . import front_matter
from .content import Content, entries_of, pack, unpack
from .names import Names, relative
from .state import FolderState, HeldPage
from .visit import Reading

_BATCH = 200
_SAVE_SECONDS = 0.2
_STAGED_ENTRIES = 1000  # pages whose passages wait in memory; the others' are made again


class PulledFolder:
    """Keeps a folder's files and its part of the search index in step with its state."""

    def __init__(self, runtime: Runtime, root: Path, state: FolderState, indexed: dict[str, str]) -> None:
        self.root = root
        self.state = state
        self.edited: set[str] = set()
        self.staged: dict[str, HeldPage] = {}
        self.with_notice_phrase: list[str] = []
        """Staged pages that are short, and have words such as "try again later"."""
        self.normalise: Callable[[str], str | None] = lambda link: link
        """Gives a link as the crawl writes it, or None if it is none of the crawl's."""
        self.is_partial: Callable[[str], bool] = lambda _: False
        """Whether this pull reads only a part of a page, or an archive's copy."""
        self._runtime = runtime
        self._files = OutputFolder(root)
        self._indexed = indexed
        self._names = Names()
        self._waiting: list[tuple[HeldPage, Reading, bool]] = []
        self._adopted: list[HeldPage] = []
        self._staged_entries: dict[str, Entries] = {}  # by digest
        self._just_read: set[str] = set()  # digests
        self._settled: set[str] = set()  # written by this pull, with no link that may yet find a file
        self._saving = asyncio.Lock()
        self._normalised: dict[str, str | None] = {}
        # The state may have come with a cloned repository.
        state.pages = {url: page for url, page in state.pages.items() if self._names.keep(page.path)}
        self._is_update = any(page.reported for page in state.pages.values())

    async def add(self, url: Url, reading: Reading) -> None:
        visit, address = reading.visit, url.page_address
        held = self.state.pages.get(address)
        path = held.path if held else self._choose_path(url)
        held = held or self._adopt(address, path)
        self.state.aliases.pop(address, None)
        self._just_read.add(visit.digest)
        today = time.strftime("%Y-%m-%d", time.gmtime())
        reported = held.reported if held else ""
        page = HeldPage(address, path, one_line(visit.title, 300), today, visit.digest, reported, visit.private)
        if held and (held.digest, held.private) == (page.digest, page.private):
            self._waiting.append((held, reading, False))
        elif held or self._is_update or visit.has_notice_phrase:
            self.staged[address] = page
            if visit.has_notice_phrase:
                self.with_notice_phrase.append(address)
            if reading.entries and len(self._staged_entries) < _STAGED_ENTRIES:
                self._staged_entries[page.digest] = reading.entries
        else:
            self.state.pages[address] = page
            self._waiting.append((page, reading, True))
        if max(len(self._waiting), self.state.unsaved) >= _BATCH:
            await self.save()

    async def apply(self, withheld: Collection[str], gone: Sequence[str]) -> None:
        """Make the staged pages current, except those withheld, and remove those that are gone. `settle` comes next."""
        pages, aliases = self.state.pages, self.state.aliases
        for url in withheld:
            aliases.pop(url, None)
            if url in self.state.earlier_aliases:
                aliases[url] = self.state.earlier_aliases[url]
        refused = {*withheld, *gone}
        new = [page for url, page in self.staged.items() if url not in refused]
        old = [pages[url] for url in (*(page.url for page in new), *gone) if url in pages]
        await self.state.replace_pages(old, new)
        pages.update((page.url, page) for page in new)
        self.staged.clear()
        for url in gone:
            path = pages.pop(url).path
            if not self._files.remove(path, _sealed_with("url", url)):
                self.edited.add(path)
        if gone:
            self.forget_links()
            await self._runtime.index.remove(self.root, gone)

    async def put_back(self, pages: Sequence[HeldPage]) -> None:
        """Make earlier versions current again. `settle` comes next."""
        for page in pages:
            if current := self.state.pages.get(page.url):
                page.path = current.path
            elif not self._names.keep(page.path):
                page.path = self._choose_path(parse_url(page.url))
            page.reported = page.digest
            self.state.pages[page.url] = page
            self.state.aliases.pop(page.url, None)
        await self.state.put_back(pages)

    def forget_links(self) -> None:
        """Which links have a file has changed in a way that adding a page does not cover."""
        self._settled.clear()
        self._normalised.clear()

    async def keep_saving(self, until: asyncio.Event) -> None:
        while not until.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(until.wait(), _SAVE_SECONDS)
            if self._waiting or self.state.unsaved:
                await self.save()

    async def save(self) -> None:
        async with self._saving:
            batch, adopted = self._waiting[:], self._adopted[:]
            await self.state.save([*adopted, *(page for page, _, is_new in batch if is_new)])
            lacking = [page.digest for page, reading, is_new in batch if is_new and not reading.packed]
            contents = await self.state.contents(lacking) if lacking else {}
            for page, reading, is_new in batch:
                if is_new and self._write(page, reading.packed or contents[page.digest]):
                    self._settled.add(page.url)
            await self._index([(page, reading.entries) for page, reading, _ in batch if reading.entries])
            # Only now: a save that is cancelled is done again.
            del self._waiting[: len(batch)], self._adopted[: len(adopted)]

    async def settle(self, pages: Sequence[HeldPage], call: Call, deadline: float = math.inf) -> bool:
        """Write these pages' files with their final links, and index them. False if it had to stop first."""
        self._normalised.clear()
        due = [page for page in pages if page.url not in self._settled or not self._is_indexed(page)]
        done = len(pages) - len(due)

        async def entries(page: HeldPage, packed: bytes) -> Entries:
            ready = self._staged_entries.pop(page.digest, None)
            return ready or await self._runtime.workers.run(entries_of, packed, isolate=len(due) > 20)

        async for batch in self.with_contents(due):
            for page, packed in batch:
                self._write(page, packed)
            lacking = [(page, packed) for page, packed in batch if not self._is_indexed(page)]
            prepared = await asyncio.gather(*(entries(page, packed) for page, packed in lacking))
            await self._index(list(zip((page for page, _ in lacking), prepared, strict=True)))
            done += len(batch)
            call.report(str(self.root), "linking", done, len(pages))
            if (call.cancelled or time.monotonic() > deadline) and done < len(pages):
                return False
        return True

    async def with_contents(self, pages: Sequence[HeldPage]) -> AsyncIterator[list[tuple[HeldPage, bytes]]]:
        for start in range(0, len(pages), _BATCH):
            batch = pages[start : start + _BATCH]
            contents = await self.state.contents([page.digest for page in batch])
            yield [(page, contents[page.digest]) for page in batch if page.digest in contents]

    def write_extra(self, name: str, fields: Mapping[str, object], body: str) -> str:
        """Write a file that is not a page, and return its path. If someone else's is there, it gets another name."""
        data, path, number = front_matter.seal({"kind": name[1:-3], **fields}, body), name, 1
        while not self._files.write(path, data, _sealed_with("kind", name[1:-3])):
            self.edited.add(path)
            number += 1
            path = f"{name[:-3]}~{number}.md"  # no page's name holds a tilde
        return str(self.root / path)

    def _write(self, page: HeldPage, packed: bytes) -> bool:
        """Returns whether every link to the site found its file."""
        content, is_settled = unpack(packed), True

        def point(link: str) -> str:
            nonlocal is_settled
            if "?" not in link and (target := self.state.pages.get(link)):
                return relative(target.path, page.path)
            if link not in self._normalised:
                if len(self._normalised) > 100_000:
                    self._normalised.clear()
                self._normalised[link] = self.normalise(link.replace("\\", ""))
            address = self._normalised[link]
            target = self.state.pages.get(address or link)
            is_settled = is_settled and (target is not None or address is None)
            target = target or (self._page_like(address) if address else None)
            return relative(target.path, page.path) if target else link

        fields: dict[str, object] = {"url": page.url, "title": page.title, "date": page.date}
        extras = {"published": content.published, "private": bool(page.private), "notes": content.notes}
        data = front_matter.seal(fields | {name: v for name, v in extras.items() if v}, content.markdown(point))
        if not self._files.write(page.path, data, _sealed_with("url", page.url)):
            self.edited.add(page.path)
        return is_settled

    def _page_like(self, address: str) -> HeldPage | None:
        """The page that the address folds into, or that has it but for a slash or `index.html`."""
        pages, aliases = self.state.pages, self.state.aliases
        folder = FRONT_PAGE.sub("", address)
        for spelling in (address, folder + "/", folder + "/index.html", folder):
            if page := pages.get(spelling) or pages.get(aliases.get(spelling, "")):
                return page
        return None

    def _choose_path(self, url: Url) -> str:
        """A folder that lost its state, as a clone has, still names each file's page."""

        def is_usable(path: str) -> bool:
            if self._files.is_free(path):
                return True
            return front_matter.parse(self._files.read(path) or b"")[0].get("url") == url.page_address

        return self._names.choose(url, self.state.facts.base or "", is_usable)

    def _adopt(self, url: str, path: str) -> HeldPage | None:
        """Take a file that the state does not know for the page's earlier version, so that it is protected too."""
        data = self._files.read(path)
        if not data or not front_matter.is_sealed(data):
            return None
        fields, body = front_matter.parse(data)
        title, notes = fields.get("title", ""), front_matter.as_list(fields.get("notes", ""))
        digest, packed = pack(Content([body], [], title, fields.get("published", ""), notes, []))
        page = HeldPage(url, path, title, fields.get("date", ""), digest, "", fields.get("private") == "true")
        self.state.pages[url] = page
        self.state.note_content(digest, packed)
        self._adopted.append(page)
        return page

    def _is_indexed(self, page: HeldPage) -> bool:
        return self._indexed.get(page.url) == page.digest

    def _for_index(self, page: HeldPage, entries: Entries) -> PulledPage:
        if page.digest in self._just_read:
            return PulledPage(page.url, page.path, page.digest, entries, is_partial=self.is_partial(page.url))
        return PulledPage(page.url, page.path, page.digest, entries, checked=front_matter.moment_of(page.date))

    async def _index(self, pages: Sequence[tuple[HeldPage, Entries]]) -> None:
        for private in (False, True):
            due = [
                self._for_index(page, entries)
                for page, entries in pages
                if page.private == private and not self._is_indexed(page)
            ]
            if due:
                await self._runtime.index.put(self.root, due, private)
                self._indexed.update((page.url, page.digest) for page in due)


def _sealed_with(field: str, value: str) -> Callable[[bytes], bool]:
    """A test for a file that webpith wrote with this field, and that nobody has edited."""
    return lambda data: front_matter.is_sealed(data) and front_matter.parse(data[:50_000])[0].get(field) == value
