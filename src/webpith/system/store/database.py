"""A private, versioned SQLite file that several processes share, used from a thread of its own."""

import asyncio
import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

from webpith.errors import WebpithError

T = TypeVar("T")
Step = str | Callable[[sqlite3.Connection], None]

_BUSY_SECONDS = 10.0


class Database:
    """Runs transactions on one file off the event loop, and turns SQLite's failures into `store_unavailable`."""

    def __init__(self, path: Path, migrations: Sequence[Sequence[Step]]) -> None:
        """`migrations[n]` holds the steps that take the file from version n to n + 1."""
        self.path = path
        self._migrations = migrations
        self._thread = ThreadPoolExecutor(1, "webpith-store")
        self._connection: sqlite3.Connection | None = None
        self._closing = False

    async def read(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` on one consistent view. Raises `store_unavailable`."""
        return await asyncio.wrap_future(self._thread.submit(self._transact, "BEGIN", work))

    async def write(self, work: Callable[[sqlite3.Connection], T]) -> T:
        """Run `work` as one transaction. Raises `store_unavailable`."""
        return await asyncio.wrap_future(self._thread.submit(self._transact, "BEGIN IMMEDIATE", work))

    async def compact(self) -> None:
        """Rewrite the file, so that no trace of deleted rows stays in it or its log. Raises `store_unavailable`."""
        await asyncio.wrap_future(self._thread.submit(self._transact, "VACUUM", _empty_log))

    async def delete_each(self, delete: Callable[[sqlite3.Connection, Sequence[T]], None], items: Sequence[T]) -> None:
        """Delete in one transaction, or, where the disk has no room for its log, in ever smaller ones."""
        try:
            await self.write(lambda connection: delete(connection, items))
        except WebpithError as error:
            if len(items) < 2 or _result_code(error.__cause__) not in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
                raise
            await self.delete_each(delete, items[: len(items) // 2])
            await self.delete_each(delete, items[len(items) // 2 :])

    async def close(self) -> None:
        self._closing = True
        await asyncio.wrap_future(self._thread.submit(self._disconnect))
        self._thread.shutdown()

    def _transact(self, begin: str, work: Callable[[sqlite3.Connection], T]) -> T:
        try:
            connection = self._connection or self._connect()
            self._when_free(connection, begin)
            with connection:
                return work(connection)
        except (sqlite3.ProgrammingError, sqlite3.IntegrityError):
            raise
        except (sqlite3.DatabaseError, OSError) as error:
            self._disconnect()
            raise _unavailable(self.path, error) from error

    def _when_free(self, connection: sqlite3.Connection, statement: str) -> None:
        """Wait for other processes in short steps: closing must not wait, and SQLite won't for a change to WAL."""
        give_up = time.monotonic() + _BUSY_SECONDS
        while True:
            try:
                connection.execute(statement)
                return
            except sqlite3.OperationalError as error:
                if _result_code(error) != sqlite3.SQLITE_BUSY or self._closing or time.monotonic() > give_up:
                    raise
                time.sleep(0.005)

    def _connect(self) -> sqlite3.Connection:
        _create_private(self.path)
        connection = self._connection = sqlite3.connect(self.path, timeout=0.5, isolation_level=None)
        self._when_free(connection, "PRAGMA synchronous = NORMAL")
        # Some builds zero whole freed pages, through the log. A full disk has no room for that, and they are cut off.
        connection.execute("PRAGMA secure_delete = FAST")
        if (version := _version(connection)) > len(self._migrations):
            self._disconnect()
            message = f"{self.path} was written by a newer webpith."
            raise WebpithError("store_unavailable", message, "Upgrade webpith, or set WEBPITH_HOME.")
        if version < len(self._migrations):
            self._when_free(connection, "PRAGMA auto_vacuum = FULL")
            self._when_free(connection, "PRAGMA journal_mode = WAL")
            self._when_free(connection, "BEGIN IMMEDIATE")
            with connection:
                for version in range(_version(connection), len(self._migrations)):
                    for step in (*self._migrations[version], f"PRAGMA user_version = {version + 1}"):
                        if isinstance(step, str):
                            connection.execute(step)
                        else:
                            step(connection)
        return connection

    def _disconnect(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None


def _unavailable(path: Path, error: Exception) -> WebpithError:
    code = _result_code(error)
    if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        fault, hint = "is damaged", "Move that file away, and webpith starts a new one."
    elif code == sqlite3.SQLITE_BUSY:
        fault, hint = "is held by another process", "Try again."
    else:
        fault = f"can't be used ({getattr(error, 'strerror', None) or error})"
        hint = "Free some disk space, or set WEBPITH_HOME to a folder that you can write to."
    return WebpithError("store_unavailable", f"The store {path} {fault}.", hint)


@contextmanager
def try_lock(path: Path, failure: Callable[[Path, Exception], WebpithError] = _unavailable) -> Iterator[bool]:
    """Hold a lock file against other threads and processes. Gives False if one of them has it.

    The lock is SQLite's, which works on every system and ends with its process, however that ends.
    """
    with ExitStack() as stack:
        is_held = True
        try:
            _create_private(path)
            lock = stack.enter_context(closing(sqlite3.connect(path, timeout=0, isolation_level=None)))
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except (sqlite3.Error, OSError) as error:
            if _result_code(error) != sqlite3.SQLITE_BUSY:
                raise failure(path, error) from error
            is_held = False
        yield is_held


def _create_private(path: Path) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    if not path.exists():  # closing any descriptor of a live database would drop this process's locks
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))


def _empty_log(connection: sqlite3.Connection) -> None:
    give_up = time.monotonic() + _BUSY_SECONDS
    while connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0] and time.monotonic() < give_up:
        time.sleep(0.005)  # another process is reading


def _result_code(error: BaseException | None) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _version(connection: sqlite3.Connection) -> int:
    return int(connection.execute("PRAGMA user_version").fetchone()[0])
