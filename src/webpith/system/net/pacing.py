"""Rate limits and rests, kept across all of the user's processes."""

import asyncio
import math
import time
from collections.abc import Sequence

from msgspec import Struct

from webpith.errors import WebpithError
from webpith.printable import duration
from webpith.system.store.key_values import KeyValueStore

_LONGEST_REST = 24 * 3600
_BOOKED_AHEAD = 60
_SLOWED_INTERVALS = (0.25, 8.0)
_RECOVERY = 0.93


class Rate(Struct, frozen=True):
    """`service` takes `count` requests in any `seconds`."""

    service: str
    count: int
    seconds: float


class RateLimiter:
    """Hands out turns at services. Its state is in the store, so that parallel commands and servers share it."""

    def __init__(self, values: KeyValueStore) -> None:
        self._values = values
        self._paces: dict[str, Pace] = {}

    async def take_turn(self, account: str, rate: Rate | None = None, patience: float = math.inf) -> None:
        """Wait out `account`'s rest and the rate. Raises `rate_limited` if that takes more than `patience` seconds."""
        wait = await self.reserve(account, [rate] if rate else [], patience)
        if wait > patience:
            message = f"The rate limit of {rate.service if rate else account} allows no request for {duration(wait)}."
            raise WebpithError("rate_limited", message, "Wait, then try again.", retry_after=wait)
        await asyncio.sleep(wait)

    async def reserve(self, account: str, rates: Sequence[Rate], patience: float) -> float:
        """Seconds until the rest and one service's rates allow a turn, which is booked if that is within `patience`."""
        now = time.time()
        turn = earliest = max(now, await self._values.get(f"rest {account}") or 0)

        def book(taken: list[float] | None) -> list[float]:
            nonlocal turn, now
            now = time.time()
            # Turns far in the future are left from a clock that was set back.
            taken = [moment for moment in taken or () if moment < now + max(patience, _BOOKED_AHEAD)]
            turn = max(
                now, earliest, *(taken[-rate.count] + rate.seconds for rate in rates if len(taken) >= rate.count)
            )
            return sorted([*taken, turn])[-max(rate.count for rate in rates) :] if turn - now <= patience else taken

        if rates and turn - now <= patience:
            kept_seconds = max(rate.seconds for rate in rates) + min(max(patience, _BOOKED_AHEAD), _LONGEST_REST)
            await self._values.update(f"turns {rates[0].service}", book, kept_seconds)
        return turn - now

    async def rest(self, account: str, seconds: float) -> None:
        if (seconds := min(seconds, _LONGEST_REST)) > 0:
            await self._values.put(f"rest {account}", time.time() + seconds, seconds)

    async def end_rest(self, account: str) -> None:
        await self._values.put(f"rest {account}", None, 0)

    def pace(self, host: str, interval: float) -> "Pace":
        """The one pace of a host, which crawls that run together share."""
        if host not in self._paces:
            self._paces[host] = Pace(self, host, interval)
        return self._paces[host]


class Pace:
    """Spaces a crawl's requests to one host, in order, and further apart while it is strained."""

    def __init__(self, limiter: RateLimiter, host: str, interval: float) -> None:
        self.least_interval = interval
        self._limiter = limiter
        self._host = host
        self._slowed_interval = 0.0
        self._turn = asyncio.Lock()
        self._slowed_at = self._paused_until = -math.inf

    @property
    def interval(self) -> float:
        return max(self.least_interval, self._slowed_interval)

    async def wait(self) -> float:
        """Returns the `time.monotonic` moment of the turn."""
        async with self._turn:
            while (delay := await self._try_turn()) > 0:
                await asyncio.sleep(delay)
            return time.monotonic()

    async def _try_turn(self) -> float:
        """Take the turn if it is due, or give the seconds until then. None is booked ahead: the pace may change."""
        if (pause := self._paused_until - time.monotonic()) > 0 or not self.interval:
            return pause
        return await self._limiter.reserve(self._host, [Rate(self._host, 1, self.interval)], patience=0)

    def slow_down(self, sent: float, pause: float) -> None:
        now = time.monotonic()
        self._paused_until = max(self._paused_until, now + pause)
        if sent >= self._slowed_at:  # requests that were already on their way tell nothing new
            self._slowed_interval = min(max(2 * self.interval, _SLOWED_INTERVALS[0]), _SLOWED_INTERVALS[1])
            self._slowed_at = now

    def recover(self) -> None:
        self._slowed_interval *= _RECOVERY if self._slowed_interval > 0.02 else 0
