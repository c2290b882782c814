"""What runs inside a Dask worker: the same reading as on one machine, under the coordinator's settings."""

import asyncio
import tempfile
import threading
from functools import cache

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from webpith import __version__
from webpith.errors import WebpithError
from webpith.runtime import Runtime
from webpith.system.net.urls import Url
from webpith.system.settings import LoadedSettings, Settings
from webpith.system.workers.launch import count_cores

from .visit import Job, Reading, read_page

_IDLE_SECONDS = 600  # then the coordinator is taken for dead, and its settings are dropped
_AT_ONCE_A_CORE = 32


class PageRequest(Struct):
    """A page that the coordinator has admitted, as it is sent to a worker."""

    job: Job
    admitted: list[str]
    """The addresses that this page may request: its own, and those that redirected to it."""
    interval: float


class Redirect(Struct):
    """The page redirects to an address that the coordinator has yet to admit."""

    url: str


class _Pull:
    """A worker's runtime for one coordinator."""

    def __init__(self, settings: Settings) -> None:
        home = tempfile.TemporaryDirectory(prefix="webpith-")
        self.runtime = Runtime(LoadedSettings(replace(settings, home=home.name), {}, {}, []))
        self.home = home
        self.idle: asyncio.TimerHandle | None = None
        self._slots = asyncio.Semaphore(_AT_ONCE_A_CORE * self.runtime.workers.cores)

    async def read(self, request: PageRequest) -> Reading | Redirect | WebpithError:
        redirect: Redirect | None = None

        async def before_hop(url: Url) -> None:
            nonlocal redirect
            if url.href not in request.admitted:
                redirect = Redirect(url.href)
                raise WebpithError("out_of_scope", "The coordinator has not admitted this redirect.")
            # The coordinator spaced these already; a batch that is run again after a crash would lose that.
            pace = self.runtime.limiter.pace(url.host, 0)
            pace.least_interval = 0.9 * request.interval
            await pace.wait()

        try:
            async with self._slots:
                return await read_page(self.runtime, request.job, before_hop)
        except WebpithError as error:
            return redirect if redirect and error.code == "out_of_scope" else error


_pulls: dict[str, _Pull] = {}  # by the coordinator's name
_starting = threading.Lock()


def describe() -> tuple[str, int]:
    return __version__, count_cores()


def read_batch(name: str, settings: bytes, requests: bytes) -> list[Reading | Redirect | WebpithError]:
    from distributed import secede

    async def read_all() -> list[Reading | Redirect | WebpithError]:
        if name not in _pulls:
            _pulls[name] = _Pull(msgspec.msgpack.decode(settings, type=Settings))
        pull = _pulls[name]
        if pull.idle:
            pull.idle.cancel()
        pull.idle = loop.call_later(_IDLE_SECONDS, release, name)
        return await asyncio.gather(*map(pull.read, msgspec.msgpack.decode(requests, type=list[PageRequest])))

    # This thread only waits, and the next batch must start when the coordinator meant it to.
    secede()  # type: ignore[no-untyped-call]
    with _starting:
        loop = _loop()
    return asyncio.run_coroutine_threadsafe(read_all(), loop).result()


def release(name: str) -> None:
    async def close() -> None:
        if pull := _pulls.pop(name, None):
            if pull.idle:
                pull.idle.cancel()
            await pull.runtime.closing.aclose()
            pull.home.cleanup()

    if name in _pulls:
        asyncio.run_coroutine_threadsafe(close(), _loop())


@cache
def _loop() -> asyncio.AbstractEventLoop:
    """Not the worker's own loop, whose heartbeats must never wait for a page."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="webpith", daemon=True).start()
    return loop
