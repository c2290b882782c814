"""Many engines' lists made into one."""

import re
from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from webpith.content.addresses import without_tracking

from .engines.contract import EngineOutcome, Hit
from .query import SearchQuery
from .results import Result
from .rules import PROFILES, RankingProfile
from .sources import source_type
from .variants import site_of, url_key

_DAMPING = 10  # a tenth place on two indexes is worth about a first place on one
_CITATION = re.compile(r"```.*?```|`[^`\n]*`|\[(?:web:)?(\d{1,3}(?:, ?\d{1,3})*)\](?!\()", re.S)


class _Candidate(Struct):
    result: Result
    by_index: dict[str, float] = {}
    may_be_old: bool = True


def fuse(outcomes: Iterable[EngineOutcome], profile: RankingProfile = PROFILES["default"]) -> list[Result]:
    """Reciprocal rank fusion, with one vote for each index. What a site has beyond its share goes last."""

    def order(candidate: _Candidate) -> tuple[bool, float]:
        bonus = sum(rule.weight for rule in profile.rules if rule.matches(candidate.result))
        return candidate.may_be_old, -sum(candidate.by_index.values()) - bonus

    candidates = _merge(outcomes)
    for candidate in candidates:
        candidate.result.source_type = source_type(candidate.result.url)
    shown: Counter[str] = Counter()
    within_share: list[Result] = []
    beyond: list[Result] = []
    for candidate in sorted(candidates, key=order):
        shown[site := site_of(candidate.result.url)] += 1
        (within_share if shown[site] <= profile.per_site else beyond).append(candidate.result)
    return within_share + beyond


def count_varied(outcomes: Iterable[EngineOutcome], query: SearchQuery) -> int:
    """How many results there are before any site repeats too often, unless the search is for certain sites."""
    sites = Counter(site_of(candidate.result.url) for candidate in _merge(outcomes))
    share = query.limit if query.wanted_domains else PROFILES["default"].per_site
    return sum(min(count, share) for count in sites.values())


def _merge(outcomes: Iterable[EngineOutcome]) -> list[_Candidate]:
    candidates: dict[str, _Candidate] = {}
    by_folded_key: dict[str, _Candidate] = {}
    for outcome in outcomes:
        for rank, hit in enumerate(outcome.hits):
            key = url_key(hit.url)
            candidate = candidates.get(key)
            # Some servers ignore letter case and most do not. Matching titles from two engines tell which.
            alike = by_folded_key.get(key.casefold())
            if not candidate and alike and outcome.name not in alike.result.engines:
                titles = sorted((alike.result.title, hit.title), key=len)
                candidate = alike if titles[1].startswith(titles[0]) else None
            if not candidate:
                candidate = candidates[key] = by_folded_key[key.casefold()] = _Candidate(_result(hit))
            _absorb(candidate.result, hit, outcome.name)
            vote = _DAMPING / (_DAMPING + rank)
            candidate.by_index[outcome.index] = max(vote, candidate.by_index.get(outcome.index, 0))
            candidate.may_be_old &= outcome.ignores_recency and not hit.date
    return list(candidates.values())


def _result(hit: Hit) -> Result:
    return Result(title=hit.title, url=without_tracking(hit.url), snippet=hit.snippet, date=hit.date)


def _absorb(result: Result, hit: Hit, engine: str) -> None:
    if engine not in result.engines:
        result.engines.append(engine)
    if len(result.snippet) < min(len(hit.snippet), 80):
        result.snippet = hit.snippet
    if hit.url.startswith("https:") and not result.url.startswith("https:"):
        result.url = without_tracking(hit.url)
    result.date = result.date or hit.date


def cited(outcome: EngineOutcome, limit: int) -> tuple[str, list[Result]]:
    """An answer and its sources, numbered alike. A cited source stays, whatever the limit."""
    answer = outcome.answer or ""

    def numbers(citation: re.Match[str]) -> list[int]:
        return [int(number) for number in citation[1].split(",")] if citation[1] else []

    wanted = {number for citation in _CITATION.finditer(answer) for number in numbers(citation)}
    spare = limit - sum(hit.number in wanted for hit in outcome.hits)
    results: list[Result] = []
    position: dict[int, int] = {}
    for hit in outcome.hits:
        if hit.number in wanted or (spare := spare - 1) >= 0:
            results.append(result := _result(hit))
            result.engines, result.source_type = [outcome.name], source_type(hit.url)
            position[hit.number] = len(results)

    def renumber(citation: re.Match[str]) -> str:
        """A number whose source was filtered out must not come to mean another one."""
        if all(number not in position and number > len(results) for number in numbers(citation)):
            return citation[0]  # code, or numbers that no source has
        return "".join(f"[{position.get(number, '?')}]" if number else "[0]" for number in numbers(citation))

    return _CITATION.sub(renumber, answer), results
