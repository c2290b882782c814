"""Wait until a page has its content, and no longer."""

import asyncio
import time

import msgspec
from msgspec import Struct
from playwright.async_api import Error, Frame, Page

from .traffic import Traffic
from .watcher import FRAME_SECONDS, call_watcher, inner_frames

BUSY_SECONDS = 3.0
"""How long a page that already shows something is given to finish its requests and timers."""
HOPE_SECONDS = 7.0
"""How long a challenge, or a page that shows nothing yet, is given to change."""
SLOW_SECONDS = 15.0
"""The same, while it waits for a server."""
SCROLL_ROUNDS = 20

_QUIET_MS = 40
_QUIET_WITH_FRAMES_MS = 120  # they talk to each other by messages
_QUIET_WITH_CHANNELS_MS = 400
_LITTLE_TEXT = 1000
_STILL_MS = 500  # animation frames and storage are at work unseen


class State(Struct, rename="camel"):
    """What the watcher reports."""

    busy: bool = True
    parsed: bool = False
    characters: int = 0
    loading: bool = False
    next_timer: float | None = None
    age: float = 0
    """Milliseconds since the document last changed."""


class Settling:
    """One wait for a page to come to rest: its requests answered, its short timers run, and its text still."""

    def __init__(self, page: Page, traffic: Traffic, until: float, *, briefly: bool = False) -> None:
        self.state = State()
        self._page = page
        self._traffic = traffic
        self._until = until
        self._briefly = briefly
        self._mute: set[Frame] = set()
        self._began = time.monotonic()

    @property
    def out_of_time(self) -> bool:
        return time.monotonic() >= self._until

    @property
    def waited(self) -> float:
        return time.monotonic() - self._began

    @property
    def looks_unfinished(self) -> bool:
        """A long page that says it is loading is most often loading something beside the point."""
        if self.state.loading:
            return self.state.characters < _LITTLE_TEXT or self.waited < BUSY_SECONDS
        return not self.state.characters

    def may_change(self, *, patiently: bool = False) -> bool:
        """Whether anything is under way that could still change the page, and is worth the wait."""
        limit = SLOW_SECONDS if self._traffic.busy else HOPE_SECONDS
        left = min(self._until - time.monotonic(), float("inf") if patiently else limit - self.waited)
        timer_is_near = self.state.next_timer is not None and self.state.next_timer < left * 1000
        is_active = self.state.busy or not self._traffic.silent or self.state.age < _STILL_MS
        will_refresh = self._traffic.response is not None and "refresh" in self._traffic.response.headers
        return left > 0 and (is_active or timer_is_near or will_refresh or len(self._page.frames) > 1)

    async def settle(self, seconds: float = BUSY_SECONDS) -> bool:
        """Return True when nothing more is on its way, or False `seconds` after the document was parsed."""
        traffic = self._traffic
        limit = min(time.monotonic() + seconds, self._until)
        while True:
            await traffic.wait(limit - time.monotonic())
            started, is_last = traffic.started, time.monotonic() >= limit
            await self._step(may_skip=not is_last and not traffic.busy)
            if not self.state.busy and not traffic.busy and traffic.started == started:
                return True
            if not self.state.parsed and self.waited < SLOW_SECONDS and not self.out_of_time:
                limit = min(time.monotonic() + seconds, self._until)
            elif is_last:
                return False

    async def scroll(self) -> bool:
        """Scroll until the page stops growing. Returns False if it never did."""
        size = None
        for _ in range(SCROLL_ROUNDS):
            result = await call_watcher(self._page.main_frame, "scroll")
            if result["size"] == size and not result["moved"]:
                return True
            size = result["size"]
            await self.settle()
            if self.out_of_time:
                break
        return False

    async def _step(self, *, may_skip: bool) -> None:
        traffic = self._traffic
        # A challenge times its visitor, and a time limit must not run out while a socket or worker is at work.
        is_ordinary = traffic.response is not None and traffic.response.ok and not traffic.has_channels
        frames = [frame for frame in inner_frames(self._page) if frame not in self._mute]
        quiet = _QUIET_WITH_CHANNELS_MS if traffic.has_channels else _QUIET_WITH_FRAMES_MS if frames else _QUIET_MS
        request = {"maySkip": may_skip and is_ordinary, "quiet": 0 if self._briefly else quiet}
        steps = [
            self._step_frame(self._page.main_frame, request),
            *(self._step_child(each, request) for each in frames),
        ]
        state, *framed = await asyncio.gather(*steps)
        for other in framed:
            state.busy |= other.busy
            if state.characters < _LITTLE_TEXT:  # else the frames are more likely to be advertisements than the content
                state.loading |= other.loading
        state.characters += sum(other.characters for other in framed)
        self.state = state

    async def _step_frame(self, frame: Frame, request: object) -> State:
        try:
            return msgspec.convert(await call_watcher(frame, "step", request), State)
        except (Error, msgspec.ValidationError) as error:
            if self._page.is_closed() or "crash" in str(error):
                raise
            is_moving_on = "navigat" in str(error)
            await asyncio.sleep(0.01)
            return State(busy=is_moving_on, parsed=not is_moving_on, characters=1, age=_STILL_MS)

    async def _step_child(self, frame: Frame, request: object) -> State:
        try:
            async with asyncio.timeout(FRAME_SECONDS):
                return await self._step_frame(frame, request)
        except (Error, TimeoutError):
            self._mute.add(frame)
            return State(busy=False)
