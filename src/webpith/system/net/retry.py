"""Trying again, and the time that a request may take."""

import asyncio
import logging
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import TypeVar

from webpith.errors import WebpithError, timed_out

from .urls import Url

T = TypeVar("T")
BeforeHop = Callable[[Url], Awaitable[None]]
"""Awaited before a request and each of its redirects: it may wait, or raise to refuse."""
RetryRule = Callable[[WebpithError, int], float | None]
"""Given an error and the number of tries so far: the seconds to wait before the next, or None to give up."""

RETRY_PAUSE = 0.25
BROWSER_TRY_SECONDS = 1.0
"""What a second try in the browser needs, at the least."""

log = logging.getLogger(__name__)


async def retrying(attempt: Callable[[], Awaitable[T]], rule: RetryRule) -> T:
    tries = 0
    while True:
        tries += 1
        try:
            return await attempt()
        except WebpithError as error:
            if (pause := rule(error, tries)) is None:
                raise
            log.debug("retry in %.2f s after %s", pause, error.code)
        await asyncio.sleep(pause)


def once_before(deadline: float | None, needs: float = RETRY_PAUSE) -> RetryRule:
    """One more try after a transient failure, if its wait and the `needs` seconds of a try fit. None allows no more."""

    def rule(error: WebpithError, tries: int) -> float | None:
        pause = RETRY_PAUSE if error.retry_after is None else error.retry_after
        fits = deadline is not None and time.monotonic() + pause + needs < deadline
        return pause if fits and tries == 1 and error.failure.retryable else None

    return rule


@asynccontextmanager
async def time_limit(seconds: float, before_hop: BeforeHop) -> AsyncIterator[BeforeHop]:
    """Raises `timeout`. Gives a `before_hop` that stops the clock: waiting for a turn is not the page's fault."""
    loop = asyncio.get_running_loop()

    async def hop(url: Url) -> None:
        left = (limit.when() or loop.time() + seconds) - loop.time()
        with suppress(RuntimeError):  # a browser's stray request, after the page is done
            limit.reschedule(None)
        try:
            await before_hop(url)
        finally:
            with suppress(RuntimeError):
                limit.reschedule(loop.time() + left)

    try:
        async with asyncio.timeout(seconds) as limit:
            yield hop
    except TimeoutError:
        raise timed_out(seconds) from None
