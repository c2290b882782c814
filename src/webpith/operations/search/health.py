"""Try every engine and provider once, for `webpith status --live`."""

import asyncio

from webpith.runtime import Runtime

from .engine_task import EngineTask
from .engines import PROVIDERS
from .engines.contract import Engine
from .query import SearchQuery
from .rate_limits import EngineLimits
from .selection import NO_BROWSER, is_configured, usual_engines

_QUERY = SearchQuery(typed="javascript tutorial", limit=5)  # every index has it, and its second word reveals decoys


async def probe(runtime: Runtime) -> list[tuple[str, str, str]]:
    """(name, state, detail). The state is a search status, or `off` for what is not set up.

    A resting engine is tried as well, and its rest ends if it answers. Each configured provider gets one call.
    """
    providers = [engine for engine in PROVIDERS if is_configured(engine, runtime.settings)]
    keyless = [engine for engine in usual_engines(runtime.settings) if engine.name not in {p.name for p in providers}]
    rows = await asyncio.gather(*(_try(runtime, engine) for engine in (*keyless, *providers)))
    unset = [engine for engine in PROVIDERS if engine.name not in {row[0] for row in rows}]
    return [*rows, *((engine.name, "off", f"{engine.needs.upper()} is not set") for engine in unset)]


async def _try(runtime: Runtime, engine: Engine) -> tuple[str, str, str]:
    if engine.wait_for and not runtime.browser.available():
        return engine.name, "off", NO_BROWSER
    limits = EngineLimits(runtime)
    await limits.load()
    await limits.reserve(engine)  # to count the request; it is made whatever the budget
    outcome = await EngineTask(runtime, engine, _QUERY, limits).run()
    if outcome.hits:
        await runtime.limiter.end_rest(engine.account)
    await limits.record(engine, outcome)
    detail = f"{len(outcome.hits)} results in {outcome.seconds:.1f} s" if outcome.hits else outcome.detail
    if outcome.hits and outcome.requests > 1:
        detail += f", after {outcome.requests} requests"
    return engine.name, outcome.status, detail or "nothing for a common query; the markup may have changed"
