"""How well each passage answers a query: by its words, their neighbours in meaning, and how close they stand."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np
from msgspec import Struct
from msgspec.structs import asdict
from numpy.typing import NDArray

from .meaning import Bag, Floats, Indices, look_up, unit
from .words import STOP_WORDS, Query, is_lone_character

Task = Literal["within_pages", "across_pages"]
"""Within a page everything is on topic, so meaning counts for more and the query's own words for less."""


class Signals(Struct):
    """One value for each passage. The first five are shares of the query, in which rare terms weigh more."""

    coverage: Floats
    """Found in the text or its headings, a near word counting in part."""
    repetition: Floats
    """As in BM25."""
    heading: Floats
    """Found in the passage's own heading."""
    closeness: Floats
    """Found within a few dozen words."""
    phrases: Floats
    """Found side by side, as in the query."""
    meaning: Floats
    """The cosine of the passage and the query."""
    verbatim: Floats
    """The share of the query's words that the text has in the very form."""
    titled: Floats
    """1 if the query has every word of the passage's own heading."""
    sentence_coverage: Floats
    sentence_meaning: Floats
    """Coverage and meaning once more if the query is a sentence, for which they weigh differently."""
    length: Floats
    code: Floats
    links: Floats

    def weighed(self, task: Task) -> Floats:
        """Log-odds that each passage is the answer."""
        weights = _weights()[task]
        return np.asarray(sum(weights[name] * values for name, values in asdict(self).items()), np.float32)


@cache
def _weights() -> dict[str, dict[str, float]]:
    """As training/ranking.py fits them."""
    fitted = Path(__file__).with_name("data") / "weights.json"
    return msgspec.json.decode(fitted.read_bytes(), type=dict[str, dict[str, float]])


_UNRELATED = 0.2
"""Two words whose cosine is below this have nothing to do with each other."""
_STOP_WORD_WEIGHT = 0.15
_CELL = 12
"""Words stand close if they are within three neighbouring cells of this many terms."""
_ALIKE, _RELATED = 0.45, 0.25
"""The cosine at which a passage matches without any of the query's words; lower if other passages have them."""
_SYNONYMS = 0.65
"""The coverage at which near words stand in for words that no passage has."""
_PAGE_NUMBER = re.compile(r"(?:…|\. ?\. ?\.) \d{1,4}(?:, \d{1,4})* *$", re.M)


def rarity(holders: float, passages: int) -> float:
    """BM25's inverse document frequency."""
    return float(np.log1p((max(passages - holders, 0) + 0.5) / (holders + 0.5)))


def rarity_in_collection(holders: float, passages: int) -> float:
    """A word that no page has is the asker's own, not a very rare one."""
    return rarity(holders or min(20, passages / 3), passages)


def rarities_in(bag: Bag, terms: Iterable[str]) -> dict[str, float]:
    """Counting a term wherever a passage has it, in its text or its headings."""
    holders = {term: len(np.unique(bag.passage_of[bag.ids == bag.vocabulary.get(term, -1)])) for term in terms}
    return {term: rarity_in_collection(count, bag.size) for term, count in holders.items()}


def query_vector(query: Query, rarities: Mapping[str, float]) -> Floats:
    directions, weights = look_up(query.meaningful)
    rare = np.array([rarities[term] for term in query.meaningful], np.float32)
    return unit(np.sqrt(weights) * rare @ directions)


def measure(
    query: Query, bag: Bag, texts: Sequence[str], rarities: Mapping[str, float] | None = None
) -> tuple[Signals, NDArray[np.bool_]]:
    """The signals, and which passages match at all.

    `rarities` is for passages drawn from a larger collection; by default they are their own.
    """
    size, text_end = bag.size, bag.starts[bag.size]
    lengths = bag.lengths[:size]
    saturation = 0.5 + 0.5 * lengths / lengths.mean()
    in_text = bag.passage_of[:text_end]
    cells = np.flatnonzero((np.arange(text_end) - bag.starts[in_text]) % _CELL == 0)
    cell_owner = in_text[cells]
    first_cells = np.searchsorted(cells, bag.starts[:size])
    same_passage = cell_owner[1:] == cell_owner[:-1]

    coverage, repetition, heading, phrases = np.zeros((4, size), np.float32)
    closeness = np.zeros(len(cells), np.float32)
    has_a_word = np.zeros(size, bool)
    weights: dict[str, float] = {}
    # Stop words can decide a short query ("with statement"). In a long one they count only within phrases.
    terms = query.meaningful if query.is_question else query.terms
    for term, likeness in zip(terms, _likeness(terms, query, bag), strict=True):
        alike = likeness.take(bag.ids)
        in_cell = np.maximum.reduceat(alike[:text_end], cells)
        body = np.maximum.reduceat(in_cell, first_cells)
        own, above = np.maximum.reduceat(alike, bag.starts[size:]).reshape(2, size)
        headings = np.maximum(own, above)
        anywhere = np.maximum(body, headings)
        weight = rarities[term] if rarities else rarity(float(body @ body), size)
        if term in query.meaningful:
            has_a_word |= anywhere == 1
        else:
            weight *= _STOP_WORD_WEIGHT
        weights[term] = weight
        uses = np.add.reduceat(np.square(alike[:text_end]), bag.starts[:size])
        for _ in range(2):
            in_cell[:-1] = np.maximum(in_cell[:-1], in_cell[1:] * same_passage)
        coverage += weight * anywhere
        repetition += weight * uses / (uses + saturation)
        heading += weight * own
        closeness += weight * np.maximum(in_cell, headings[cell_owner])
    for first, second in dict.fromkeys(pairwise(query.sequence)):
        before = np.flatnonzero(bag.ids[:-1] == bag.vocabulary.get(first, -1))
        found = before[bag.ids[before + 1] == bag.vocabulary.get(second, -1)]
        phrases[bag.passage_of[found]] += min(
            weights.get(first, _STOP_WORD_WEIGHT), weights.get(second, _STOP_WORD_WEIGHT)
        )
    for symbol in query.symbols:
        has_it = np.array([symbol in text for text in texts])
        weights[symbol] = rarity(has_it.sum(), size)
        coverage += weights[symbol] * has_it
        closeness += weights[symbol] * has_it[cell_owner]
        has_a_word |= has_it

    whole = np.float32(sum(weights.values()))
    meaning = bag.vectors @ query_vector(query, weights)
    is_sentence = np.float32(query.is_sentence)
    signals = Signals(
        coverage=coverage / whole,
        repetition=repetition / whole,
        heading=heading / whole,
        closeness=np.maximum.reduceat(closeness / whole, first_cells),
        phrases=phrases / whole,
        meaning=meaning,
        verbatim=_verbatim(query, texts),
        titled=_titled(query, bag),
        sentence_coverage=is_sentence * coverage / whole,
        sentence_meaning=is_sentence * meaning,
        length=np.log(lengths + 5, dtype=np.float32),
        code=np.array([_code_share(text) if "```" in text else 0 for text in texts], np.float32),
        links=np.minimum(np.array([text.count("](") for text in texts], np.float32) * 6 / lengths, 1),
    )
    matches = has_a_word if has_a_word.any() else signals.coverage >= _SYNONYMS
    if len(query.meaningful) > 1:
        matches |= signals.meaning >= (_RELATED if query.is_question and has_a_word.any() else _ALIKE)
    explains = matches & ~np.array(list(map(_lists_pages, texts)))
    return signals, explains if explains.any() else matches


def _likeness(terms: list[str], query: Query, bag: Bag) -> Floats:
    """For each term of the query and each of the bag's: 1 if they are the same, else up to 0.9 by their meaning."""
    cosines = look_up(terms)[0] @ bag.directions.T
    likeness = np.clip((cosines - _UNRELATED) / (1 - _UNRELATED), 0, 0.9)
    for row, term in zip(likeness, terms, strict=True):
        if term not in query.meaningful:
            row[:] = 0
        if is_lone_character(term):
            row[[number for other, number in bag.vocabulary.items() if other[0] == term]] = 1
        elif term in bag.vocabulary:
            row[bag.vocabulary[term]] = 1
    return np.asarray(likeness, np.float32)


def _verbatim(query: Query, texts: Sequence[str]) -> Floats:
    found = [sum(map(text.lower().__contains__, query.words)) for text in texts]
    return np.array(found, np.float32) / np.float32(max(len(query.words), 1))


def _titled(query: Query, bag: Bag) -> Floats:
    def count_in_own_headings(terms: Iterable[str]) -> Indices:
        ids = [bag.vocabulary[term] for term in terms if term in bag.vocabulary]
        starts = bag.starts[bag.size : 2 * bag.size + 1]
        return np.add.reduceat(np.isin(bag.ids[starts[0] : starts[-1]], ids), starts[:-1] - starts[0], dtype=np.intp)

    is_whole = count_in_own_headings({*query.meaningful, *STOP_WORDS}) == bag.lengths[bag.size : 2 * bag.size] - 1
    return np.asarray(is_whole & (count_in_own_headings(query.meaningful) > 0), np.float32)


def _lists_pages(text: str) -> bool:
    """A book's table of contents or index has every topic's words, and says nothing about any."""
    return ("…" in text or ". ." in text or "..." in text) and len(_PAGE_NUMBER.findall(text)) > 2


def _code_share(text: str) -> float:
    return sum(map(len, text.split("```")[1::2])) / len(text)
