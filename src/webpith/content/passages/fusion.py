"""One ranking from the several phrasings of a question.

Each phrasing scores every passage, and the scores are turned into probabilities. A passage's probability is the sum of
those that the phrasings give it, so one that any phrasing is sure of, or that all agree on, comes first. A phrasing
other than the question is a guess: it counts for less the worse its own best passage suits the question.
"""

from collections.abc import Callable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from .meaning import Bag, Floats, Indices
from .ranking import Ranking
from .scoring import Task, measure
from .words import Question

_TEMPERATURE = 2.0
"""Scores are surer of themselves than is right for a sum."""
_FORGIVEN = 4.0
"""How far below the question's best passage a guess's best may score, for the question, at no cost to the guess."""
_FORGIVEN_IN_DOUBT = 8.0
"""More is forgiven the less of the question its own best passage has: then its words are not the docs' words."""
_NEIGHBOURS = 0.12
_SAME_PAGE = 0.6


def fuse(
    question: Question,
    bag: Bag,
    texts: Sequence[str],
    task: Task,
    adjust: Callable[[Floats], Floats],
    rarities: Mapping[str, float] | None = None,
) -> Ranking:
    """`adjust` adds to one phrasing's scores what their passages' places say."""
    results = []
    for query in question.phrasings:
        signals, matches = measure(query, bag, texts, rarities)
        if matches.any():
            scores = adjust(signals.weighed(task)).astype(np.float64)
            results.append((scores, np.where(matches, scores, -np.inf), signals.closeness))
    if not results:
        return Ranking()
    own, own_matching, own_closeness = results[0]
    forgiven = _FORGIVEN + _FORGIVEN_IN_DOUBT * (1 - own_closeness[own_matching.argmax()])
    odds, trusts, confidence = np.zeros(bag.size), [], 0.0
    for _, matching, closeness in results:
        best = matching.argmax()
        trusts.append(trust := float(np.exp(min(forgiven + own[best] - own_matching.max(), 0) / _TEMPERATURE)))
        shares = np.exp((matching - matching[best]) / _TEMPERATURE)
        odds += trust * shares / shares.sum()
        confidence = max(confidence, float(closeness[best]) * min(4 * trust, 1))
    is_confirmed = 1 in trusts[1:]  # a guess's best passage suits the question too
    if len(results) > 1:
        _keep_in_front(odds, own_matching, 2 if is_confirmed else 5)
    order = np.argsort(-odds, kind="stable")[: np.count_nonzero(odds)]
    fused = own_matching.max() + _TEMPERATURE * np.log(odds[order] / odds.max())
    return Ranking(dict(zip(order.tolist(), fused.tolist(), strict=True)), confidence)


def _keep_in_front(odds: NDArray[np.float64], own: NDArray[np.float64], count: int) -> None:
    """Whatever the guesses find, the question's own best passages fall by one place at most."""
    for place, index in enumerate(np.argsort(-own)[:count]):
        if own[index] > own.max() - 3:
            odds[index] = max(odds[index], np.sort(odds)[-(place + 2) :][0] * 1.001, odds.max() / 3)


def favour_neighbours(scores: Floats) -> Floats:
    """An answer often stands beside the passage that has the question's words."""
    beside = np.pad(scores, 1, "reflect")
    return np.asarray(scores + _NEIGHBOURS * np.maximum(beside[2:], beside[:-2]), np.float32)


def favour_good_pages(scores: Floats, pages: Indices) -> Floats:
    """A passage gains if its page, given by number, has other good ones."""
    odds = np.exp((scores - scores.max()) / _TEMPERATURE)
    return np.asarray(scores + _SAME_PAGE * np.log(np.bincount(pages, odds)[pages] - odds + 0.1), np.float32)
