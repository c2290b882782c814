"""Hand each job to whichever worker is free, and start processes only when they pay."""

import asyncio
import pickle
import subprocess
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from webpith.errors import WebpithError

from .launch import Fork, count_cores, head_start, launch
from .protocol import HEADER, frame

T = TypeVar("T")

THREAD_CHARS = 1_500_000
"""A thread can't be stopped, so a job on more text than this should ask for a process."""

_START_SECONDS = 0.25  # about what a new process costs: a job that has waited this long is worth one


class _Process:
    """Blocking pipes on a thread of its own work under every event loop, a notebook's on Windows included."""

    def __init__(self, child: "subprocess.Popen[bytes] | Fork") -> None:
        self._child = child
        self._thread = ThreadPoolExecutor(1)

    @property
    def alive(self) -> bool:
        return self._child.poll() is None

    async def call(self, function: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
        return await asyncio.wrap_future(self._thread.submit(self._exchange, frame((function, arguments))))

    def _exchange(self, job: bytes) -> tuple[Any, Exception | None]:
        assert self._child.stdin and self._child.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            self._child.stdin.write(job)
            self._child.stdin.flush()
            if len(header := self._child.stdout.read(HEADER.size)) == HEADER.size:
                result, error = pickle.loads(self._child.stdout.read(*HEADER.unpack(header)))
                return result, error
        hint = "The file may be damaged or too complex. format=raw gives it as served."
        raise WebpithError("conversion_failed", "The converter crashed.", hint)

    def kill(self) -> None:
        self._child.kill()
        self._thread.shutdown()
        for pipe in filter(None, (self._child.stdin, self._child.stdout)):
            with suppress(OSError):
                pipe.close()
        with suppress(ChildProcessError):
            self._child.wait()


class Workers:
    """Runs CPU work off the event loop, on one thread or in up to one process for each core."""

    def __init__(self) -> None:
        self.cores = count_cores()
        self._thread = ThreadPoolExecutor(1, "webpith-convert")
        self._thread_turn = asyncio.Lock()
        self._process_turn = asyncio.Semaphore(max(self.cores, 2))
        self._idle = [_Process(head_start.pop())] if head_start else []
        self._all = set(self._idle)
        self._skips_thread = bool(self._idle)  # it would have to load again what that process has loaded

    async def run(self, function: Callable[..., T], *arguments: Any, isolate: bool = False) -> T:
        """Call a module-level function with picklable arguments.

        `isolate` asks for a process, which cancelling kills: for big or untrustworthy input, and for bulk work.
        """
        if not isolate and not self._skips_thread and await self._take_thread():
            try:
                return await asyncio.wrap_future(self._thread.submit(function, *arguments))
            finally:
                self._thread_turn.release()
        async with self._process_turn:
            process = self._take_process()
            try:
                result, error = await process.call(function, arguments)
            except BaseException:
                self._discard(process)
                raise
            self._idle.append(process)
        if error:
            raise error
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        for process in list(self._all):
            self._discard(process)
        self._idle.clear()
        self._thread.shutdown(wait=False, cancel_futures=True)

    async def _take_thread(self) -> bool:
        """Wait for the thread, unless a process is free or the wait grows longer than starting one."""
        while not (self._thread_turn.locked() and self._idle):
            with suppress(TimeoutError):
                async with asyncio.timeout(_START_SECONDS):
                    return await self._thread_turn.acquire()
            if len(self._all) < self.cores - 1:
                break
        return False

    def _take_process(self) -> _Process:
        while self._idle:
            if (process := self._idle.pop()).alive:
                return process
            self._discard(process)
        self._all.add(process := _Process(launch()))
        return process

    def _discard(self, process: _Process) -> None:
        if process in self._all:
            self._all.remove(process)
            process.kill()
