"""Each engine's budget, rest and recent failures, which all processes of the user share."""

import asyncio
import time
from collections.abc import Coroutine
from typing import Any, TypeVar

import msgspec
from msgspec import Struct

from webpith.runtime import Runtime
from webpith.system.net.pacing import Rate

from .engines.contract import Engine, EngineOutcome

T = TypeVar("T")

STORE_SECONDS = 0.7
"""A search waits no longer for a store that another process holds."""

_KEY = "search failures"
_KEPT_SECONDS = 24 * 3600
_FAILING_SECONDS = 300
_FIRST_REST = {"page": 1800, "api": 60, "provider": 10}  # result pages are reported to block for 7 to 30 minutes
_FIRST_REST_FOR_DECOYS = 600
_LONGEST_BACK_OFF = 4 * 3600
_SAME_BLOCK_SECONDS = 8  # searches that run together meet one block several times


class _Failures(Struct):
    """What has gone wrong with an engine since it last answered."""

    failed_at: float = 0
    blocked_at: float = 0
    blocks: int = 0


class EngineLimits:
    """One search's access to the rate limiter. If the store is held, the search goes on without limits."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._failures: dict[str, _Failures] = {}
        self._store_is_held = False

    async def load(self) -> None:
        self._failures = _decode(await self._unless_held(self._runtime.key_values.get(_KEY)))

    def is_failing(self, engine: Engine) -> bool:
        """Whether it lately gave an error or hung, which earns no rest but a place at the back."""
        return time.time() - self._failures.get(engine.account, _Failures()).failed_at < _FAILING_SECONDS

    async def reserve(self, engine: Engine, patience: float = 0, *, sparing: bool = False) -> float:
        """Seconds until the engine may be asked. The request is booked only if that is at most `patience`."""
        limits = (*engine.budget, *engine.pace) if sparing else engine.budget
        rates = [] if engine.kind == "provider" else [Rate(engine.account, *limit) for limit in limits]
        return await self._unless_held(self._runtime.limiter.reserve(engine.account, rates, patience)) or 0

    async def record(self, engine: Engine, outcome: EngineOutcome) -> None:
        """Rest an engine that blocked, for twice as long each time in a row, and note other failures."""
        is_blocked = outcome.retry_after is not None and outcome.status != "ok"
        has_failed = not outcome.answered and (outcome.status != "late" or outcome.seconds > engine.usual_seconds)
        rest = outcome.retry_after or 0

        def update(stored: Any) -> Any:
            nonlocal rest
            failures, now = _decode(stored), time.time()
            own = failures.setdefault(engine.account, _Failures())
            if is_blocked:
                if now - own.blocked_at > _SAME_BLOCK_SECONDS:
                    own.blocks, own.blocked_at = own.blocks + 1, now
                first = _FIRST_REST_FOR_DECOYS if outcome.status == "irrelevant" else _FIRST_REST[engine.kind]
                back_off = min(first * 2 ** min(own.blocks - 1, 10), _LONGEST_BACK_OFF)
                rest = max(rest, back_off) if engine.kind == "page" else rest or back_off  # an API knows its own limits
            elif has_failed:
                own.failed_at = now
            else:
                del failures[engine.account]
            return msgspec.to_builtins(failures)

        if is_blocked or has_failed or (outcome.answered and engine.account in self._failures):
            await self._unless_held(self._runtime.key_values.update(_KEY, update, _KEPT_SECONDS))
        await self._unless_held(self._runtime.limiter.rest(engine.account, rest))

    async def _unless_held(self, work: Coroutine[Any, Any, T]) -> T | None:
        if self._store_is_held:
            work.close()
            return None
        try:
            return await asyncio.wait_for(work, STORE_SECONDS)
        except TimeoutError:
            self._store_is_held = True
            return None


def _decode(stored: Any) -> dict[str, _Failures]:
    return msgspec.convert(stored or {}, dict[str, _Failures])
