"""A clock that jumps ahead whenever every task is waiting for it, so that hours pass in moments and load can't matter.

Requests still travel to real servers on loopback, one at a time, and the clock stands still while any is under way. A
server's delay is not slept there: it comes back in a header, and passes on this clock. So replies arrive in the order
of their delays, and then of their requests.

A browser polls its page, so the clock can't stand still for one. While a browser works, it runs slowly instead.
"""

import asyncio
import dataclasses
import socket
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from unittest.mock import patch

_DELAY = "x-virtual-delay"
_TICK = 1e-5  # each pass of the loop takes a moment, or a wait for a rounding error would never end
_BROWSER_SLOWDOWN = 4


@contextmanager
def virtual_clock(internet, client_class, browser_class=None):
    """For the running loop. `time.time`, `time.monotonic` and asyncio's timers all follow it."""
    selector = asyncio.get_running_loop()._selector
    real_select, real_send, real_answer = selector.select, client_class.send, internet.answer
    wall, monotonic, turn = time.time(), time.monotonic(), asyncio.Lock()
    elapsed, under_way, in_browser = 0.0, 0, 0

    def select(timeout):
        nonlocal elapsed
        if under_way:
            return real_select(0 if timeout == 0 else None)
        elapsed += _TICK
        if not timeout:
            return real_select(timeout)
        if not (events := real_select(timeout * _BROWSER_SLOWDOWN if in_browser else 0)):
            elapsed += timeout
        return events

    async def send(client, *arguments, **options):
        nonlocal under_way
        under_way += 1
        try:
            async with turn:
                (sent,) = await asyncio.gather(real_send(client, *arguments, **options), return_exceptions=True)
        finally:
            under_way -= 1
        await asyncio.sleep(_TICK + float(getattr(sent, "headers", {}).get(_DELAY, 0)))
        if isinstance(sent, BaseException):
            raise sent
        return sent

    def answer(request):
        given = real_answer(request)
        return given and dataclasses.replace(given, delay=0, headers=given.headers | {_DELAY: given.delay})

    def slowly(method):
        async def call(*arguments, **options):
            nonlocal in_browser
            in_browser += 1
            try:
                return await method(*arguments, **options)
            finally:
                in_browser -= 1

        return call

    with ExitStack() as patches:
        for owner, name, replacement in (
            (time, "time", lambda: wall + elapsed),
            (time, "monotonic", lambda: monotonic + elapsed),
            (selector, "select", select),
            (client_class, "send", send),
            (internet, "answer", answer),
            (socket, "getaddrinfo", _leave_to_the_proxy),
            (ThreadPoolExecutor, "submit", _run_at_once),
        ):
            patches.enter_context(patch.object(owner, name, replacement))
        for name in ("start", "render", "close") if browser_class else ():
            patches.enter_context(patch.object(browser_class, name, slowly(getattr(browser_class, name))))
        yield


def _leave_to_the_proxy(*_, **__):
    raise socket.gaierror


def _run_at_once(_executor, work, *arguments):
    """The store's thread would work on while the clock jumps."""
    future = Future()
    try:
        future.set_result(work(*arguments))
    except Exception as error:
        future.set_exception(error)
    return future
