"""A search from end to end: the cache, the engines, the ranking, the saved copy, and the top pages."""

import asyncio
import hashlib
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from webpith.call import Call
from webpith.document import Document
from webpith.errors import Failure, failure
from webpith.operations.fetch.options import FetchOptions
from webpith.printable import counted
from webpith.runtime import Runtime
from webpith.snapshot import Snapshot
from webpith.system.settings import Settings

from .engines import KEYLESS
from .engines.contract import EngineOutcome
from .options import SearchOptions
from .query import SearchQuery, make_query
from .ranking import cited, fuse
from .rate_limits import STORE_SECONDS
from .results import Result, SearchResults
from .rules import RankingProfile, load_profile
from .selection import Selection, select_engines
from .session import SearchSession
from .text import listing

CACHE_SECONDS = 600

_SITE_SEARCHES = {engine.name for engine in KEYLESS if engine.site}
_READING_SECONDS = 10  # one page that hangs must not hold up the results for long


async def search(
    runtime: Runtime,
    options: SearchOptions,
    call: Call,
    *,
    on_results: Callable[[list[Result]], None] | None = None,
) -> SearchResults:
    """`on_results` gets the ranking so far whenever an engine adds to it."""
    settings = runtime.settings
    query, selection = make_query(options), select_engines(options, settings)
    runtime.secrets.refuse(" ".join((query.typed, *options.include_domains, *options.exclude_domains)))
    profile = load_profile(options.ranking or settings.ranking, files=not (call.by_model and options.ranking))

    def on_change(outcome: EngineOutcome) -> None:
        known = session.outcomes
        call.report(outcome.name, outcome.status, sum(each.status != "late" for each in known), len(known))
        if outcome.hits and on_results:
            on_results(_ranked(known, query, profile))

    key = _cache_key(query, selection)
    outcomes = await _recall(runtime, key) if options.cache == "auto" else []
    found = SearchResults(query=query.typed, cached=bool(outcomes))
    if not found.cached:
        session = SearchSession(runtime, query, selection, on_change)
        await call.run_all(session.jobs(), None)
        outcomes = session.outcomes
    _fill(found, outcomes, query, profile)
    _explain(found, outcomes, query, options, selection, call)
    if found.results or found.answer:
        with suppress(TimeoutError):  # another process holds the store
            async with asyncio.timeout(STORE_SECONDS):
                if not found.cached and not call.cancelled and _is_complete(found, query, selection):
                    await runtime.key_values.put(key, outcomes, CACHE_SECONDS)
                await _save(runtime, found)
    if options.fetch_top and found.results:
        from webpith.operations.fetch.run import fetch

        # An engine chose these addresses, so they are trusted no more than a model's.
        found.pages = await fetch(runtime, top_pages(found, options, settings), replace(call, by_model=True))
    return found


def top_pages(found: SearchResults, options: SearchOptions, settings: Settings) -> FetchOptions:
    """The fetch that `fetch_top` stands for."""
    return FetchOptions(
        urls=[result.url for result in found.results[: options.fetch_top]],
        query=SearchQuery(typed=found.query).words,
        via="auto" if options.browser else "http",
        max_chars=options.max_chars or settings.max_chars,
        timeout=min(settings.timeout, _READING_SECONDS),
    )


def _is_complete(found: SearchResults, query: SearchQuery, selection: Selection) -> bool:
    """Whether asking again would be no better, so that the results may be cached."""
    is_cut_short = len(found.results) < query.limit and "partial" in found.engines.values()
    lacks_answer = selection.answer and not found.answer
    return not (is_cut_short or lacks_answer or _only_site_searches(found, selection))


def _only_site_searches(found: SearchResults, selection: Selection) -> list[str]:
    """The sites' own searches that gave the results, if they stood in for every general engine."""
    names = {name for result in found.results for name in result.engines}
    return sorted(names) if names <= _SITE_SEARCHES and not selection.named else []


def _cache_key(query: SearchQuery, selection: Selection) -> str:
    accounts = [(engine.name, engine.needs) for engine in selection.engines]
    parts = (replace(query, typed=query.typed.lower()), accounts, selection.reddit, selection.answer)
    return "search " + hashlib.sha256(msgspec.json.encode(parts)).hexdigest()


async def _recall(runtime: Runtime, key: str) -> list[EngineOutcome]:
    with suppress(TimeoutError, msgspec.ValidationError):
        stored = await asyncio.wait_for(runtime.key_values.get(key), STORE_SECONDS)
        return msgspec.convert(stored or [], list[EngineOutcome])
    return []


def _ranked(outcomes: list[EngineOutcome], query: SearchQuery, profile: RankingProfile) -> list[Result]:
    """The best results. A quarter of them are kept for Reddit, if it was searched."""
    results = fuse(outcomes, profile)
    promised = [id(result) for result in results if "reddit" in result.engines][: (query.limit + 2) // 4]
    kept = {*promised, *[id(result) for result in results if id(result) not in promised][: query.limit - len(promised)]}
    return [result for result in results if id(result) in kept]


def _fill(found: SearchResults, outcomes: list[EngineOutcome], query: SearchQuery, profile: RankingProfile) -> None:
    if answering := next((outcome for outcome in outcomes if outcome.answer), None):
        found.answer, found.results = cited(answering, query.limit)
        sources = {result.url for result in found.results}
        beside = fuse([outcome for outcome in outcomes if outcome is not answering], profile)
        found.results += [result for result in beside if result.url not in sources][: profile.per_site]
    else:
        found.results = _ranked(outcomes, query, profile)
    for outcome in outcomes:  # Exa may be asked with a key and without: the one that answered counts, else the first
        if outcome.answered or outcome.name not in found.engines:
            found.engines[outcome.name] = outcome.status


def _explain(
    found: SearchResults,
    outcomes: list[EngineOutcome],
    query: SearchQuery,
    options: SearchOptions,
    selection: Selection,
    call: Call,
) -> None:
    """Say what went wrong: in the error if nothing came, and in notes if the reader can act on it."""

    def describe(outcome: EngineOutcome) -> str:
        return f"{outcome.name} {outcome.status}" + (f" ({outcome.detail})" if outcome.detail else "")

    providers = {engine.name for engine in selection.engines if engine.kind == "provider"} | {"perplexity"}
    # That one site has nothing does not show that the web has nothing.
    has_answered = any(each.answered and (selection.named or each.name not in _SITE_SEARCHES) for each in outcomes)
    if not found.results and not found.answer and (call.cancelled or not has_answered):
        found.error = _failure(outcomes, "; ".join(map(describe, outcomes)), call)
        if query.single_request and not call.cancelled and providers.isdisjoint(found.engines):
            found.error = replace(found.error, hint="Call again: the next search asks another engine, if one is free.")
        return
    if sites := _only_site_searches(found, selection):
        found.notes.append(
            f"No general engine gave results, so these come only from the sites' own search: {', '.join(sites)}."
        )
    chosen = providers | {engine.name for engine in selection.engines if selection.named}
    for outcome in outcomes:
        if outcome.detail and (outcome.answered or outcome.name in chosen or not found.results):
            found.notes.append(f"{describe(outcome)}.")
    if call.cancelled:
        found.notes.append("Cancelled: these results had arrived by then.")
    if options.mode == "answer" and not found.answer:
        remedy = "" if "perplexity" in found.engines else ", which comes from Perplexity and needs PERPLEXITY_API_KEY"
        found.notes.append(f"No written answer{remedy}. fetch_top=3 reads what the top pages say.")
    filtered = {outcome.name for outcome in outcomes if not outcome.ignores_recency}
    if unsure := sum(not result.date and filtered.isdisjoint(result.engines) for result in found.results):
        found.notes.append(
            f"{counted(unsure, 'result')} without a date may be older: the engine can't filter by recency."
        )
    if query.is_cut and not providers.issuperset(name for result in found.results for name in result.engines):
        found.notes.append("The query is longer than engines take, so its end was left out.")


def _failure(outcomes: list[EngineOutcome], details: str, call: Call) -> Failure:
    statuses = {outcome.status for outcome in outcomes if not outcome.answered}
    if call.cancelled:
        return failure("cancelled", "Cancelled before any engine answered.")
    message = f"No engine gave results: {details or 'none could be asked in time'}."
    hint = "Search again later, or fetch a page that you know."
    if statuses and statuses <= {"blocked", "resting"}:
        return failure("rate_limited", message, hint)
    if statuses <= {"late"}:
        return failure("timeout", message, hint)
    is_retryable = any(outcome.requests or outcome.status == "resting" for outcome in outcomes)
    return failure("search_failed", message, "`webpith status --live` tries every engine.", retryable=is_retryable)


async def _save(runtime: Runtime, found: SearchResults) -> None:
    from webpith.reading.cache import save

    document = Document(markdown=listing(found, whole=True) + "\n", title=f"Search: {found.query}", verbatim=True)
    address = f"search:{found.query}"
    snapshot = Snapshot(url=address, final_url=address, via="search", document=document)
    found.notes += await save(runtime, snapshot, "")
    found.id = snapshot.id or None
