"""The browser as the rest of webpith sees it: started on demand, shared in turns, closed when idle."""

import asyncio
import time
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from webpith.errors import WebpithError
from webpith.system.net.client import Client
from webpith.system.net.guard import Guard
from webpith.system.net.retry import BROWSER_TRY_SECONDS, once_before, retrying
from webpith.system.net.secrets import Secrets
from webpith.system.net.urls import Url, parse_url
from webpith.system.settings import Settings

from .finding import find_browsers
from .messages import MAX_PAGES, Rendered, RenderRequest

if TYPE_CHECKING:
    from .interaction import Interaction
    from .process import Process
    from .tab import Tab

T = TypeVar("T")

_SPARE_TABS = 2  # opened ahead for pages that wait their turn
_CLOSE_SECONDS = 10.0


class _Turns:
    """A semaphore whose limit each caller names."""

    def __init__(self) -> None:
        self._taken = 0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def take(self, limit: int) -> AsyncIterator[None]:
        while self._taken >= limit:
            await self._freed.wait()
        self._taken += 1
        try:
            yield
        finally:
            self._taken -= 1
            self._freed.set()
            self._freed.clear()


class Browser:
    """Renders pages in one shared Chromium, each in a fresh context."""

    def __init__(self, settings: Settings, guard: Guard, client: Client) -> None:
        self._client = client
        self._settings = settings
        self._guard = guard
        self._secrets = Secrets(settings)
        self._process: Process | None = None
        self._launch: asyncio.Task[Process] | None = None
        self._open, self._loading = _Turns(), _Turns()
        self._spare: asyncio.Task[Tab] | None = None
        self._users = 0
        self._idle: asyncio.TimerHandle | None = None
        self._chores: set[asyncio.Task[Any]] = set()

    def missing(self) -> WebpithError | None:
        """Why no browser can be used, and how to get one."""
        try:
            find_browsers(self._settings)
        except WebpithError as error:
            return error
        return None

    def available(self) -> bool:
        return self.running or self.missing() is None

    @property
    def running(self) -> bool:
        return self._process is not None and self._process.alive

    def describe(self) -> str:
        """The browser that would be used, or what was tried and how to install one."""
        if error := self.missing():
            return f"{error.failure.message} {error.failure.hint}"
        return find_browsers(self._settings)[0]

    async def start(self) -> None:
        """Launch now, if need be. `render` does so by itself."""
        async with self._in_use():
            await self._started()

    async def render(self, url: str | Url, *, deadline: float | None = None, **options: Any) -> Rendered:
        """Load a page in a fresh context. Options are those of `RenderRequest`. No HTTP status is raised."""
        request = RenderRequest(deadline=deadline or time.monotonic() + self._settings.timeout, **options)
        target = parse_url(url) if isinstance(url, str) else url
        self._secrets.refuse(target.href)
        try:
            async with self._in_use(), asyncio.timeout(request.deadline - time.monotonic()):
                attempt = partial(self._attempt, target, request, await self.is_own(target))
                return await retrying(attempt, once_before(request.deadline, BROWSER_TRY_SECONDS))
        except TimeoutError:
            hint = "Try again with a longer `timeout`."
            raise WebpithError("timeout", "The browser did not get the page in time.", hint, phase="browser") from None

    async def open_interaction(self) -> "Interaction":
        """A blank tab. The browser stays up until it is given to `close_interaction`."""
        async with self._in_use():
            tab = await self._take_spare() or await self._open_tab(acting=True)
            from .interaction import Interaction

            self._users += 1
            return Interaction(tab)

    def open_spare(self) -> None:
        """Have a tab ready for the next interaction: opening one takes as long as loading a small page."""
        if self._spare is None and self._process and self._process.alive:
            self._spare = self._chore(self._process.open_tab(acting=True))

    async def _take_spare(self) -> "Tab | None":
        opening, self._spare = self._spare, None
        if opening is None or not self.running:
            return None
        tab = None
        try:
            with suppress(WebpithError):
                spare = await asyncio.shield(opening)
                tab = spare if await spare.is_responsive() else None
        finally:
            if tab is None:
                self._chore(self._close_tab(opening))
        return tab

    def close_interaction(self, interaction: "Interaction") -> None:
        self._chore(interaction.tab.close())
        self._release()

    async def is_own(self, url: Url) -> bool:
        """Whether the user has allowed this host. Raises if the guard refuses it."""
        route = await self._guard.route(url.scheme, url.host, url.port)
        return route.private or self._guard.is_listed(url.host, url.port)

    async def close(self) -> None:
        if self._idle:
            self._idle.cancel()
        self._retire()
        if self._chores:
            _, stuck = await asyncio.wait(self._chores, timeout=_CLOSE_SECONDS)
            for chore in stuck:
                chore.cancel()

    @asynccontextmanager
    async def _in_use(self) -> AsyncIterator[None]:
        self._users += 1
        if self._idle:
            self._idle.cancel()
        try:
            yield
        finally:
            self._release()

    def _release(self) -> None:
        self._users -= 1
        if not self._users:
            self._idle = asyncio.get_running_loop().call_later(self._settings.browser_idle, self._retire)

    async def _attempt(self, url: Url, request: RenderRequest, is_own: bool) -> Rendered:
        pages = min(request.pages, MAX_PAGES)
        await self._started()
        from .visit import Visit

        async with self._open.take(pages + _SPARE_TABS):
            tab = await self._open_tab(acting=False)
            try:
                async with self._loading.take(pages):
                    return await Visit(tab, request, self._client).read(url, is_own=is_own)
            finally:
                self._chore(tab.close())

    async def _open_tab(self, *, acting: bool) -> "Tab":
        try:
            return await self._new_tab(acting)
        except WebpithError:  # a driver that has died shows only now
            return await self._new_tab(acting)

    async def _new_tab(self, acting: bool) -> "Tab":
        opening = self._chore((await self._started()).open_tab(acting=acting))
        try:
            return await asyncio.shield(opening)
        except asyncio.CancelledError:
            self._chore(self._close_tab(opening))
            raise

    async def _started(self) -> "Process":
        if self._process and not self._process.alive:
            self._retire()
        if self._launch is None:
            self._launch = self._chore(self._start())
        return await asyncio.shield(self._launch)

    async def _start(self) -> "Process":
        try:
            executables = find_browsers(self._settings)
            process = await asyncio.to_thread(self._new_process)
            await process.start(executables)
        except BaseException:
            if self._launch is asyncio.current_task():
                self._launch = None
            raise
        if self._launch is asyncio.current_task():
            self._process = process
        return process

    def _new_process(self) -> "Process":
        from .process import Process  # slow to import, hence the thread

        return Process(self._settings, self._guard, self._secrets, self._client.credentials)

    def _retire(self) -> None:
        launch, self._launch, self._process = self._launch, None, None
        self._spare = None
        if launch:
            self._chore(self._stop(launch))

    @staticmethod
    async def _stop(launch: "asyncio.Task[Process]") -> None:
        with suppress(WebpithError):
            await (await launch).stop()

    @staticmethod
    async def _close_tab(opening: "asyncio.Task[Tab]") -> None:
        with suppress(WebpithError):
            await (await opening).close()

    def _chore(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Work that a caller's cancellation must not break off halfway. `close` waits for it."""
        task = asyncio.create_task(work)
        self._chores.add(task)
        task.add_done_callback(self._chores.discard)
        task.add_done_callback(lambda done: done.cancelled() or done.exception())  # its caller may be gone
        return task
