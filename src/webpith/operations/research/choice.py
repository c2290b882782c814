"""Which search result to read next. Pure."""

from collections import Counter

from webpith.operations.search.results import Result
from webpith.operations.search.variants import site_of, url_key

_RANK_DAMPING = 4  # small, since each list is short and already fused
_PREFERENCE = {"docs": 1.6, "paper": 1.6, "code": 1.3, "package": 1.2, "reference": 1.2, "video": 0.5, "social": 0.4}
_SAME_SITE = 0.6


class Candidates:
    """The results of several searches, fused. Primary sources come first, and a site counts less once taken."""

    def __init__(self, queries: list[str]) -> None:
        self._lists: dict[str, dict[str, Result]] = {query: {} for query in queries}  # ties go to the earlier query
        self._taken: set[str] = set()
        self._sites: Counter[str] = Counter()

    def update(self, query: str, results: list[Result]) -> None:
        self._lists[query] = {url_key(result.url): result for result in results}

    def take(self, query: str | None = None) -> Result | None:
        """The best result not yet taken, of one query or of all."""
        scores: dict[str, float] = {}
        results: dict[str, Result] = {}
        for name, listed in self._lists.items():
            for position, (key, result) in enumerate(listed.items()):
                if key not in self._taken and (query is None or key in self._lists[query]):
                    # Other queries' votes count, but not so much that a query gets only what all of them share.
                    weight = 1 if query in (None, name) else 0.25
                    scores[key] = scores.get(key, 0) + weight / (_RANK_DAMPING + position)
                    results.setdefault(key, result)

        def worth(key: str) -> float:
            result = results[key]
            return scores[key] * _PREFERENCE.get(result.source_type, 1) * _SAME_SITE ** self._sites[site_of(result.url)]

        if not scores:
            return None
        self._taken.add(best := max(scores, key=worth))
        self._sites[site_of(results[best].url)] += 1
        return results[best]
