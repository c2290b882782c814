"""Which of a data file's records answer a question."""

import heapq
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence

from webpith.content.passages import Candidate, Passage, Question
from webpith.content.passages.choice import rank_candidates
from webpith.content.passages.entries import Entry
from webpith.content.passages.words import STOP_WORDS, joined_terms, terms

_MOST_WORDS, _MOST_NAMED = 16, 4
_WORD = re.compile(r"\w+(?:[-.:/@]\w+)*")


def best_by_words(texts: Iterable[str], question: Question, most: int) -> tuple[list[int], int]:
    """The positions of the texts that match about as well as the best, best first; and how many there are in all.

    A file may have a million records, so nothing is kept of one but a bit for each test that it passes. A word is
    tested twice, by its stem and whole, so that `471` prefers 471 to 4711. A test counts for more the fewer pass it.
    """
    words = [word for phrasing in (question.text, *question.also) for word in _WORD.findall(phrasing.casefold())]
    words = [word for word in words if not STOP_WORDS.issuperset(terms(word))] or words
    words += [part for word in words for part in re.findall(r"[^\W\d_]{3,}", word)]
    tests = [
        (_stem(word), re.compile(rf"{re.escape(word)}(?<![^\W_].{{{len(word)}}})(?![^\W_])").search, 1 << 2 * index)
        for index, word in enumerate(list(dict.fromkeys(words))[:_MOST_WORDS])
    ]
    results = array("Q")
    for text in map(str.casefold, texts):
        passed = 0
        for stem, find_whole, bit in tests:
            if stem in text:
                passed |= 3 * bit if find_whole(text) else bit
        results.append(passed)
    counts = Counter(results)
    scores = dict.fromkeys(counts, 0.0)
    for bit in range(2 * len(tests)):
        holders = [passed for passed in counts if passed >> bit & 1]
        rarity = math.log1p(len(results) / max(sum(counts[passed] for passed in holders), 1))
        for passed in holders:
            scores[passed] += rarity
    least = 0.7 * max(scores.values(), default=0)
    good = [index for index, passed in enumerate(results) if passed and scores[passed] >= least]
    return heapq.nlargest(most, good, key=lambda index: scores[results[index]]), len(good)


def _stem(word: str) -> str:
    """The part of a word that its other forms share."""
    stem = terms(word)[0] if word.isascii() and word.isalpha() else word
    return next((part for part in (stem, stem[:-1]) if part and word.startswith(part)), word)


def rank(
    passages: Sequence[Passage], question: Question, max_chars: int, biases: Sequence[float] = ()
) -> tuple[list[int], list[int]]:
    """By words and meaning, the positions of the passages worth showing and of those worth naming, best first."""
    candidates = []
    for index, passage in enumerate(passages):
        *above, own = passage.headings
        words = joined_terms(passage.text), joined_terms(own), joined_terms(" ".join(above))
        candidates.append(
            Candidate(Entry(*words, own, "", passage.text), str(index), bias=biases[index] if biases else 0)
        )
    ranking = rank_candidates(candidates, question)
    shown: list[int] = []
    named: list[int] = []
    size, best = 0, max(ranking.scores.values(), default=0)
    for index, score in ranking.scores.items():
        grown = size + len(passages[index].text)
        if not shown or (grown <= max_chars and best - score < ranking.reach(grown)):
            shown, size = [*shown, index], grown
        elif len(named) < _MOST_NAMED:
            named.append(index)
    return shown, named
