"""The races of one search: for a written answer, on the web, and on Reddit beside them."""

from collections.abc import Callable, Coroutine, Sequence

from msgspec.structs import replace

from webpith.runtime import Runtime

from .engines import perplexity, reddit
from .engines.contract import Engine, EngineOutcome, Hit
from .filters import passes
from .keywords import keywords
from .query import SearchQuery
from .race import Race
from .selection import NO_BROWSER, Selection, is_configured, usual_engines


class SearchSession:
    """Runs a selection of engines. `outcomes` holds what is known so far, whenever the work is stopped."""

    def __init__(
        self, runtime: Runtime, query: SearchQuery, selection: Selection, on_change: Callable[[EngineOutcome], None]
    ) -> None:
        self._runtime = runtime
        self._query = query
        self._selection = selection
        self._on_change = on_change
        self._unusable: list[EngineOutcome] = []
        self._web_races: list[Race] = []
        self._reddit_races: list[Race] = []

    @property
    def outcomes(self) -> list[EngineOutcome]:
        unusable = [outcome for outcome in self._unusable if outcome.name != "reddit"]
        return [*unusable, *(outcome for race in self._web_races for outcome in race.outcomes), *self._reddit_outcome()]

    def jobs(self) -> list[Coroutine[None, None, None]]:
        """To be run together. Each race has its own deadline."""
        return [self._search_web(), self._search_reddit()] if self._selection.reddit else [self._search_web()]

    async def _search_web(self) -> None:
        query, selection = self._query, self._selection
        if selection.answer:
            outcomes = await self._race(self._web_races, query, [perplexity.ANSWERING], named=True)
            if any(outcome.answer or (query.single_request and outcome.requests) for outcome in outcomes):
                return
        await self._race(self._web_races, query, selection.engines, named=selection.named)

    async def _search_reddit(self) -> None:
        query = self._query
        subreddits = tuple(domain for domain in query.include if "reddit.com/" in domain)
        if not subreddits and not passes(Hit("", "https://www.reddit.com/"), query):
            detail = "the domain filters rule it out"
            self._unusable.append(EngineOutcome.of(reddit.ENGINE, status="empty", detail=detail))
        elif not any(each.hits for each in await self._race(self._reddit_races, query, [reddit.ENGINE], named=True)):
            engines = [each for each in usual_engines(self._runtime.settings) if not each.wait_for and not each.site]
            await self._race(
                self._reddit_races, replace(query, include=subreddits or ("reddit.com",)), engines, named=False
            )

    async def _race(
        self, races: list[Race], query: SearchQuery, engines: Sequence[Engine], *, named: bool
    ) -> list[EngineOutcome]:
        usable = []
        for engine in engines:
            if named and (obstacle := self._obstacle(engine)):
                self._unusable.append(EngineOutcome.of(engine, status="error", detail=obstacle))
            else:
                usable.append(engine)
        races.append(race := Race(self._runtime, query, usable, named=named, on_change=self._on_change))
        await race.run()
        return race.outcomes

    def _obstacle(self, engine: Engine) -> str:
        if not is_configured(engine, self._runtime.settings):
            return f"{engine.needs.upper()} is not set"
        if engine.site and not keywords(self._query):
            return "the query has no word that it can search for"
        if engine.wait_for and not self._selection.browser:
            return "it needs the browser, which this call rules out"
        return NO_BROWSER if engine.wait_for and not self._runtime.browser.available() else ""

    def _reddit_outcome(self) -> list[EngineOutcome]:
        """Reddit's own search, or what the other engines found there in its place."""
        own_search = [outcome for race in self._reddit_races[:1] for outcome in race.outcomes]
        own_search += [outcome for outcome in self._unusable if outcome.name == "reddit"]
        elsewhere = [outcome for race in self._reddit_races[1:] for outcome in race.outcomes]
        if not elsewhere:
            return own_search
        own = own_search[0]
        why = own.detail or ("no answer in time" if own.status == "late" else "nothing found")
        best = max(elsewhere, key=lambda outcome: (len(outcome.hits), outcome.answered))
        if not best.answered:
            return [replace(own, detail=f"{why}; no other engine answered for site:reddit.com")]
        detail = f"searched as site:reddit.com on {best.name}; its own search: {why}"
        return [replace(best, name="reddit", detail=detail)]
