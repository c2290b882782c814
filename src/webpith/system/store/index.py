"""The search index of pulled and cached pages. It is a file of its own, so a crawl's writes never hold up the cache."""

import asyncio
import sqlite3
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from webpith.call import Call
from webpith.content.addresses import without_tracking
from webpith.content.passages import Entries
from webpith.content.passages.entries import prepare_all
from webpith.document import Document
from webpith.errors import WebpithError
from webpith.system.settings import Settings
from webpith.system.workers.pool import Workers

from . import documents
from .database import Database, try_lock
from .documents import PulledPage
from .pages import decode_snapshot
from .versions import Version, cached_versions, current_versions, page_key

_CATCH_UP_SECONDS = 20
_BATCH_BYTES = 500_000
_IN_FOLDER = "folder = ? AND url = ?"
_CACHED = "folder = '' AND digest = ?"


class SavedCopy(Struct):
    """A version of a page, in the cache or in a pulled folder."""

    checked: float
    url: str
    path: str = ""
    folder: str = ""
    id: str = ""
    """A cached page has this, and a pulled one its `path` and `folder`."""


class Index:
    """Holds the passages of every saved page, and knows which copies are current (see `documents`).

    A pull writes its pages here itself. Fetches do not, to stay quick: `catch_up` brings in what they saved.
    """

    def __init__(self, cache: Database, settings: Settings, workers: Workers) -> None:
        self.scope = settings.project
        self.database = Database(cache.path.with_name("index.sqlite"), documents.MIGRATIONS)
        self._cache = cache
        self._workers = workers

    async def close(self) -> None:
        await self.database.close()

    async def put(self, folder: Path, pages: Iterable[PulledPage], private: bool = False) -> None:
        """Add or replace pulled pages, in one transaction. Only this project finds those that are `private`."""
        folder, pages = folder.resolve(), list({page.url: page for page in pages}.values())

        def work(connection: sqlite3.Connection) -> None:
            for page in pages:
                place = str(folder), page.url
                held = connection.execute(f"SELECT saved, outdated FROM documents WHERE {_IN_FOLDER}", place)
                saved, was_outdated = held.fetchone() or (0, False)
                checked = time.time() if page.checked is None else page.checked
                documents.delete(connection, documents.numbers(connection, _IN_FOLDER, [place]))
                located = replace(page, path=str(folder / page.path))
                documents.add(connection, str(folder), located, self.scope if private else "", max(saved, checked))
                if was_outdated and checked <= saved:  # the same old file, indexed again
                    documents.mark_outdated(connection, documents.numbers(connection, _IN_FOLDER, [place]))

        await self.database.write(work)

    async def confirm(self, folder: Path, urls: Iterable[str]) -> None:
        """A pull found these pages unchanged, which makes its copies the newest."""
        folder = folder.resolve()
        places = [(str(folder), url) for url in urls]
        await self.database.write(
            lambda db: documents.confirm(db, documents.numbers(db, _IN_FOLDER, places), time.time())
        )

    async def remove(self, folder: Path, urls: Iterable[str]) -> None:
        folder = folder.resolve()
        await self._drop(_IN_FOLDER, [(str(folder), url) for url in urls])

    async def withdraw(self, urls: Iterable[str]) -> None:
        """The site says that these pages are gone: no copy of them is current, in the cache or in any folder.

        Other spellings of a page go with it only if the spelling that failed has worked before.
        """
        gone = {without_tracking(url) for url in urls}
        versions = [v for v in await self._cache.read(cached_versions) if v.scope in ("", self.scope)]
        keys = {page_key(url) for url in gone}
        known = {v.page for v in versions if v.page in keys and without_tracking(v.url) in gone}
        known |= {v.asked for v in versions if v.asked in keys and v.asked != v.page}

        def mark_indexed(connection: sqlite3.Connection) -> None:
            for key in keys:
                select = "SELECT number, url FROM documents WHERE page = ? AND scope IN ('', ?)"
                copies = dict(connection.execute(select, (key, self.scope)))
                if key in known or not gone.isdisjoint(map(without_tracking, copies.values())):
                    known.add(key)
                    documents.mark_outdated(connection, list(copies))

        if self.database.path.exists():
            await self.database.write(mark_indexed)
        if ids := [(version.id,) for version in versions if version.asked in known or version.page in known]:
            update = "UPDATE pages SET withdrawn = 1, fresh_for = 0 WHERE id = ?"
            await self._cache.write(lambda connection: connection.executemany(update, ids))

    async def digests(self, folder: Path) -> dict[str, str]:
        """What the index holds of a folder: each URL's digest."""
        query = "SELECT url, digest FROM documents WHERE folder = ? AND scope IN ('', ?)"
        return await self.database.read(lambda db: dict(db.execute(query, (str(folder.resolve()), self.scope))))

    async def newest_copies(self, urls: Iterable[str]) -> dict[str, SavedCopy | None]:
        """Each URL's newest whole copy, unless the page is known to have been withdrawn or replaced since."""
        cached: dict[str, Version] = {}
        for version in await self._cache.read(cached_versions):
            is_whole = not version.is_partial or version.via == "archive"  # which comes last in any case
            if is_whole and not version.is_withdrawn and version.scope in ("", self.scope):
                cached.setdefault(version.asked, version)
                cached.setdefault(version.page, version)
        select = (
            "SELECT saved, url, path, folder, outdated FROM documents"
            " WHERE page IN (?, ?) AND scope IN ('', ?) AND NOT partial ORDER BY saved DESC"
        )

        def newest(connection: sqlite3.Connection, key: str) -> SavedCopy | None:
            version = cached[cached[key].page] if key in cached else None  # a redirect's target may be newer still
            rows = connection.execute(select, (key, version.page if version else key, self.scope)).fetchall()
            copies = [SavedCopy(*row[:4]) for row in rows if row[3] and not row[4]]
            if version and not any(row[4] and row[0] >= version.checked for row in rows):
                copies.append(SavedCopy(0 if version.is_partial else version.checked, version.url, id=version.id))
            return max(copies, key=lambda copy: copy.checked, default=None)

        return await self.database.read(lambda db: {url: newest(db, page_key(url)) for url in urls})

    async def missing_folders(self) -> list[str]:
        """Pulled folders that were deleted or moved, or whose drive is away."""
        query = "SELECT DISTINCT folder FROM documents WHERE folder > ''"
        return await self.database.read(lambda db: [name for (name,) in db.execute(query) if not Path(name).is_dir()])

    async def tidy(self) -> None:
        """Forget what was pruned from the cache, and pulled folders that are gone, down to the last word."""
        await self._reconcile()
        await self._drop("folder = ?", [(folder,) for folder in await self.missing_folders()])
        # FTS5 keeps a deleted passage's terms until its segments are merged. Both steps need free space.
        with suppress(WebpithError):
            await self.database.write(lambda db: db.execute("INSERT INTO passages (passages) VALUES ('optimize')"))
            await self.database.compact()

    async def catch_up(self, call: Call, *, pulled_only: bool = False) -> int:
        """Make the index match the cache, newest pages first. Returns how many there was no time for.

        `pulled_only` leaves out the pages that no folder holds. One process indexes at a time, and others wait for it.
        """
        give_up = time.monotonic() + _CATCH_UP_SECONDS

        def must_stop() -> bool:
            return call.cancelled or time.monotonic() > give_up

        if not await self._waiting(pulled_only):
            return 0
        while not must_stop():
            with try_lock(self.database.path.with_name("index.lock")) as is_held:
                if is_held:
                    return await self._index_all(await self._waiting(pulled_only), call, must_stop)
            await asyncio.sleep(0.05)
        return len(await self._waiting(pulled_only))

    async def _waiting(self, pulled_only: bool) -> list[Version]:
        waiting = await self._reconcile()
        if not (waiting and pulled_only):
            return waiting
        select = "SELECT 1 FROM documents WHERE page = ? AND folder != ''"
        return await self.database.read(lambda db: [v for v in waiting if db.execute(select, (v.page,)).fetchone()])

    async def _reconcile(self) -> list[Version]:
        """Apply all that the cache knows and that needs no indexing. Returns the versions that do need it."""
        # Read first, so that what another process indexes meanwhile is never taken for stale.
        held = "SELECT digest, path, url, saved FROM documents WHERE folder = ''"
        indexed = await self.database.read(lambda db: {row[:3]: row[3] for row in db.execute(held)})
        versions = await self._cache.read(cached_versions)
        current = {(version.id, version.path, version.url): version for version in current_versions(versions)}
        if stale := indexed.keys() - current.keys():
            await self._drop(f"{_CACHED} AND path = ? AND url = ?", stale)

        confirmed = [version for name, version in current.items() if version.checked > indexed.get(name, float("inf"))]
        redirects = [(v.asked, v.scope, v.checked) for v in versions if v.is_redirect]

        def moved(connection: sqlite3.Connection) -> list[int]:
            return documents.numbers(connection, "page = ? AND scope = ? AND saved < ? AND NOT outdated", redirects)

        def work(connection: sqlite3.Connection) -> None:
            for version in confirmed:
                documents.confirm(connection, documents.numbers(connection, _CACHED, [(version.id,)]), version.checked)
            documents.mark_outdated(connection, moved(connection))

        has_moved = await self.database.read(moved)
        if confirmed or has_moved:
            await self.database.write(work)
        return [v for name, v in current.items() if name not in indexed and v.scope in ("", self.scope)]

    async def _drop(self, condition: str, values: Iterable[tuple[str, ...]]) -> None:
        def delete(connection: sqlite3.Connection, rows: Iterable[tuple[str, ...]]) -> None:
            documents.delete(connection, documents.numbers(connection, condition, rows))

        await self.database.delete_each(delete, list(values))

    async def _index_all(self, versions: list[Version], call: Call, must_stop: Callable[[], bool]) -> int:
        """Every core prepares a batch, while one more is being written. Returns how many pages are left."""
        left, isolate = deque(versions), sum(version.size for version in versions) > 4 * _BATCH_BYTES

        async def take_batches() -> None:
            while left and not must_stop():
                call.report("saved pages", "indexing", len(versions) - len(left), len(versions))
                batch, size = [], 0
                while left and size < _BATCH_BYTES:
                    size += left[0].size
                    batch.append(left.popleft())
                await self._index_cached(batch, isolate=isolate)

        await Call().run_all((take_batches() for _ in range(self._workers.cores + 1)), None)
        return len(left)

    async def _index_cached(self, versions: list[Version], *, isolate: bool) -> None:
        query = "SELECT snapshot FROM pages JOIN snapshots USING (number) WHERE id = ?"
        rows = await self._cache.read(
            lambda db: [(v, blob) for v in versions for (blob,) in db.execute(query, (v.id,))]
        )
        prepared = await self._workers.run(_entries_of, [blob for _, blob in rows], isolate=isolate)

        def work(connection: sqlite3.Connection) -> None:
            for (version, _), entries in zip(rows, prepared, strict=True):
                page = PulledPage(version.url, version.path, version.id, entries, is_partial=version.is_partial)
                documents.delete(connection, documents.numbers(connection, _CACHED, [(version.id,)]))
                documents.add(connection, "", page, version.scope, version.checked)

        await self.database.write(work)


def _entries_of(snapshots: list[bytes]) -> list[Entries]:
    def document(blob: bytes) -> Document:
        with suppress(sqlite3.DatabaseError):  # one damaged page must not hide the others
            if not (snapshot := decode_snapshot(blob)).is_binary:
                return snapshot.document
        return Document(markdown="")

    return prepare_all(list(map(document, snapshots)))
