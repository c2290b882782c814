"""List the saved pages, or drop some."""

from contextlib import suppress
from typing import Annotated, Literal

from msgspec import Meta, Struct

from webpith.call import Call
from webpith.errors import WebpithError, invalid_argument
from webpith.runtime import Runtime
from webpith.system.store.pages import SavedPage


class CacheOptions(Struct, frozen=True, kw_only=True):
    action: Annotated[Literal["list", "prune"], Meta(description="What to do")] = "list"
    limit: Annotated[int, Meta(ge=1, description="Pages to list, the most recently used first")] = 20
    max_mb: Annotated[float, Meta(ge=0, description="Prune down to this size; by default `cache_mb`")] | None = None
    unused_days: Annotated[float, Meta(ge=0, description="Also prune what was not used for this long")] | None = None
    all: Annotated[bool, Meta(description="Prune all pages and packages; pulled sites stay")] = False

    def __post_init__(self) -> None:
        if self.action == "list" and (self.all or self.max_mb is not None or self.unused_days is not None):
            raise invalid_argument("That option belongs to `webpith cache prune`.", "To list more, raise --limit.")


class CacheReport(Struct):
    pages: list[SavedPage]
    count: int
    bytes: int
    pruned: int
    package_bytes: int
    """Of the indexes of packages' documentation."""


async def cache(runtime: Runtime, options: CacheOptions, call: Call) -> CacheReport:
    if options.action == "list":
        return CacheReport(
            await runtime.pages.recent(options.limit), *await runtime.pages.usage(), 0, runtime.releases.size()
        )
    with suppress(WebpithError):  # a page that is about to go may be all that shows a pulled copy to be outdated
        await runtime.index.catch_up(call, pulled_only=True)
    runtime.pages.free_reserve()
    max_mb = 0 if options.all else options.max_mb
    max_bytes = int((runtime.settings.cache_mb if max_mb is None else max_mb) * 1e6)
    unused_for = None if options.unused_days is None else options.unused_days * 86400
    pruned = runtime.releases.prune(max_bytes, (await runtime.pages.usage())[1], unused_for)
    pruned += await runtime.pages.prune(max_bytes, unused_for)
    await runtime.index.tidy()
    return CacheReport([], *await runtime.pages.usage(), pruned, runtime.releases.size())
