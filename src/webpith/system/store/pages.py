"""Saved pages: each version has an id, a row and a file."""

import hashlib
import os
import re
import sqlite3
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from webpith.errors import WebpithError
from webpith.snapshot import Snapshot
from webpith.system.settings import Settings

from .database import Database
from .files import write_atomically
from .versions import PARTIAL_MARKS

PAGE_ID = re.compile(r"w[0-9a-f]{10}", re.I)

_VISIBLE = "scope IN ('', :scope)"
# When a version is pruned, those before it must not become the newest again.
_RETIRE_OLDER = """UPDATE pages SET withdrawn = 1, fresh_for = 0 WHERE number IN (
    SELECT older.number FROM pages AS newer JOIN pages AS older USING (url, variant, scope)
    WHERE newer.number = ? AND older.checked < newer.checked)"""
_RESERVE_BYTES = 1 << 20
_SNAPSHOT = msgspec.msgpack.Decoder(Snapshot)


class SavedPage(Struct):
    id: str
    url: str
    title: str
    via: str
    size: int
    checked: float
    path: str


class Pages:
    """The cache: every version that was fetched, up to `cache_mb`, the least recently used going first."""

    def __init__(self, database: Database, settings: Settings, other_bytes: Callable[[], int]) -> None:
        """`other_bytes` tells how much of `cache_mb` the packages' indexes take."""
        self._other_bytes = other_bytes
        self.scope = settings.project
        self._database = database
        self._own_folder = Path(settings.home) / "pages"
        self._folder = Path(settings.pages_dir) if settings.pages_dir else self._own_folder
        self._reserve = Path(settings.home) / "reserve"  # SQLite needs free space even to delete: pruning takes this
        self._max_bytes = int(settings.cache_mb * 1e6)
        self._unchecked_bytes = self._max_bytes  # so that the first save of a process checks the cap

    async def save(self, snapshot: Snapshot, variant: str = "") -> None:
        """Keep a snapshot, and fill in its `id` and `path`. The same content from the same URL keeps its id."""
        await self._database.write(lambda connection: self._save(connection, snapshot, variant))

    async def by_id(self, page_id: str) -> Snapshot | None:
        return await self._load("id = :id", {"id": page_id.lower()})

    async def newest(self, url: str, variant: str, besides: str = "") -> Snapshot | None:
        """The latest version that was read in that way, apart from the one with the id `besides`."""
        values = {"url": url, "variant": variant, "besides": besides}
        return await self._load("url = :url AND variant = :variant AND id != :besides", values)

    async def newest_text(self, url: str) -> Snapshot | None:
        """The latest version of all of its content that was read from, or redirected to, a URL by any route."""
        partial = " OR ".join(f"instr(variant, '{mark}')" for mark in PARTIAL_MARKS)
        return await self._load(f"(url = :url OR final_url = :url) AND NOT ({partial})", {"url": url})

    async def recent(self, limit: int) -> list[SavedPage]:
        query = f"SELECT id, url, title, via, size, checked, path FROM pages WHERE {_VISIBLE} ORDER BY used DESC"
        values = {"scope": self.scope, "limit": limit}
        rows = await self._database.read(lambda db: db.execute(f"{query} LIMIT :limit", values).fetchall())
        return [SavedPage(*row) for row in rows]

    async def usage(self) -> tuple[int, int]:
        """The number of saved pages, and their bytes."""
        return await self._database.read(_usage)

    def free_reserve(self) -> None:
        """On a full disk the store can't even be opened until this is done. A later save sets it aside again."""
        with suppress(OSError):
            self._reserve.unlink()

    async def prune(self, max_bytes: int | None = None, unused_for: float | None = None) -> int:
        """Drop the least recently used pages down to a size, and those unused for some seconds. Returns how many."""
        before = 0 if unused_for is None else time.time() - unused_for
        limit = max((self._max_bytes if max_bytes is None else max_bytes) - self._other_bytes(), 0)
        self.free_reserve()
        excess = await self._database.read(lambda connection: _excess(connection, limit, before, keep=""))
        await self._database.delete_each(self._delete, excess)
        with suppress(WebpithError):  # without room for a second copy, the deleted rows are still zeroed
            await self._database.compact()
        return len(excess)

    async def _load(self, condition: str, values: dict[str, Any]) -> Snapshot | None:
        def select(connection: sqlite3.Connection) -> tuple[Snapshot, float] | None:
            row = connection.execute(
                "SELECT snapshot, id, checked, fresh_for, used, url, final_url FROM pages JOIN snapshots USING (number)"
                f" WHERE {condition} AND {_VISIBLE} ORDER BY checked DESC LIMIT 1",
                values | {"scope": self.scope},
            ).fetchone()
            if row is None:
                return None
            snapshot = decode_snapshot(row[0])
            snapshot.id, snapshot.checked, snapshot.fresh_for = row[1:4]
            snapshot.url, snapshot.final_url = row[5:]
            with suppress(OSError):  # on a full disk the page is still worth having
                self._write_file(snapshot)
            return snapshot, row[4]

        found = await self._database.read(select)
        if found and time.time() - found[1] > 600:  # pruning needs no finer grain, and reads stay free of writes
            touch = "UPDATE pages SET used = ? WHERE id = ?"
            with suppress(WebpithError):
                await self._database.write(lambda db: db.execute(touch, (time.time(), found[0].id)))
        return found[0] if found else None

    def _save(self, connection: sqlite3.Connection, snapshot: Snapshot, variant: str) -> None:
        scope = self.scope if snapshot.private else ""
        content = _file_content(snapshot)
        identity = "\0".join((snapshot.url, variant, scope, "")).encode()
        saved = msgspec.structs.replace(snapshot, id="w" + hashlib.sha256(identity + content).hexdigest()[:10])
        self._write_file(saved)
        blob = msgspec.msgpack.encode(saved)
        size = len(blob) + len(content)
        connection.execute(
            "INSERT INTO pages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 0) ON CONFLICT (id) DO UPDATE SET"
            " (final_url, path, size, checked, fresh_for, used, withdrawn) = (excluded.final_url,"
            " excluded.path, excluded.size, excluded.checked, excluded.fresh_for, excluded.used, 0)",
            (
                *(saved.id, saved.url, saved.final_url, variant, scope, saved.via, saved.document.title),
                *(saved.path, size, saved.checked, saved.fresh_for, time.time()),
            ),
        )
        connection.execute("REPLACE INTO snapshots SELECT number, ? FROM pages WHERE id = ?", (blob, saved.id))
        self._unchecked_bytes += size
        if self._unchecked_bytes > self._max_bytes / 100:
            self._unchecked_bytes = 0
            self._delete(connection, _excess(connection, self._max_bytes - self._other_bytes(), 0, keep=saved.id))
            if not self._reserve.exists():
                with suppress(OSError):  # random, or a compressing file system would store it in no space
                    write_atomically(self._reserve, os.urandom(_RESERVE_BYTES), private=True)
        snapshot.id, snapshot.path = saved.id, saved.path

    def _write_file(self, snapshot: Snapshot) -> None:
        """Make sure that the page's file is there and whole, even if it was deleted or a kill cut it short."""
        snapshot.path = ""
        path, content = self._folder / f"{snapshot.id}{_suffix(snapshot)}", _file_content(snapshot)
        if not (path.is_file() and path.stat().st_size == len(content)):
            write_atomically(path, content, private=True)
        snapshot.path = str(path)

    def _delete(self, connection: sqlite3.Connection, pages: Sequence[tuple[int, str]]) -> None:
        for number, path in pages:
            for copy in {Path(path), self._own_folder / Path(path).name}:
                with suppress(OSError):
                    copy.unlink()
            connection.execute(_RETIRE_OLDER, (number,))
            connection.execute("DELETE FROM pages WHERE number = ?", (number,))
            connection.execute("DELETE FROM snapshots WHERE number = ?", (number,))


def _excess(connection: sqlite3.Connection, max_bytes: int, unused_since: float, keep: str) -> list[tuple[int, str]]:
    """The numbers and files of the pages that must go."""
    excess_bytes, pages = _usage(connection)[1] - max_bytes, []
    rows = connection.execute("SELECT number, path, size, used FROM pages WHERE id != ? ORDER BY used", (keep,))
    for number, path, size, used in rows:
        if excess_bytes <= 0 and used >= unused_since:
            break
        excess_bytes -= size
        pages.append((number, path))
    return pages


def decode_snapshot(blob: bytes) -> Snapshot:
    try:
        return _SNAPSHOT.decode(blob)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise sqlite3.DatabaseError("a saved page is damaged; `webpith cache prune --all` clears it") from error


def _usage(connection: sqlite3.Connection) -> tuple[int, int]:
    count, size = connection.execute("SELECT count(*), total(size) FROM pages INDEXED BY pages_by_use").fetchone()
    return count, int(size)


def _file_content(snapshot: Snapshot) -> bytes:
    return snapshot.body if snapshot.is_binary else snapshot.document.markdown.encode()


def _suffix(snapshot: Snapshot) -> str:
    if snapshot.is_binary:
        import mimetypes

        return mimetypes.guess_extension(snapshot.media_type) or ".bin"
    return ".txt" if snapshot.document.verbatim else ".md"
