"""Which passages answer a question, and how many of them are worth showing."""

import math
from collections.abc import Sequence

from msgspec import Struct

from .cutting import Passage
from .words import Question, is_lone_character, joined_terms, query_terms, terms

MOST_POINTERS = 3

_REACH, _REACH_OF_DOUBT, _CHARS_FOR_A_POINT = 6.0, 3.0, 1000
_USUAL_CHARS = 400


class Ranking(Struct):
    scores: dict[int, float] = {}
    """The passages that match, best first, each with its log-odds: 1 more is e times as likely."""
    confidence: float = 0.0
    """From 0 to 1: how much of any one phrasing stands close together in that phrasing's best passage."""

    @property
    def is_weak(self) -> bool:
        """The answer is probably elsewhere, or in other words."""
        return self.confidence < 0.7

    def reach(self, reply_chars: int) -> float:
        """How far below the best a passage may score and be worth showing, if it brings the reply to that size.

        The longer the reply already is and the surer its best passage, the better another must be.
        """
        return _REACH + _REACH_OF_DOUBT * (1 - self.confidence) - reply_chars / _CHARS_FOR_A_POINT

    def near_the_best(self) -> list[int]:
        """The passages that may be worth an excerpt or a pointer, best first."""
        best = max(self.scores.values(), default=0)
        return [index for index, score in self.scores.items() if score >= best - _REACH]


def length_cost(chars: int) -> float:
    """What to take off a passage's score so that the likeliest for their length come first."""
    return math.log(chars / _USUAL_CHARS)


def rank(passages: Sequence[Passage], question: Question) -> Ranking:
    """Rank the passages of a few whole pages, given in page order."""
    from .fusion import favour_neighbours, fuse
    from .meaning import Bag

    if not passages:
        return Ranking()
    texts = [passage.readable for passage in passages]
    return fuse(question, Bag(*fields(passages, texts)), texts, "within_pages", favour_neighbours)


def weak_notes(question: Question, verb: str = "Ask") -> list[str]:
    if question.also:
        return ["No passage matches well; the answer may not be here."]
    return [f"No passage matches well. {verb} again with also=PHRASINGS: the question in the docs' likely words."]


def fields(
    passages: Sequence[Passage], texts: Sequence[str], title: str = ""
) -> tuple[list[str], list[str], list[str]]:
    """The terms of each passage's text, of its own heading, and of the title and headings above that."""
    paths = {passage.headings for passage in passages}
    headings = {heading: joined_terms(heading) for heading in {title}.union(*paths)}
    above = {
        path: " ".join(headings[name] for name in (path[:-1] if path and path[0] in title else (title, *path[:-1])))
        for path in paths
    }
    return (
        [joined_terms(text) for text in texts],
        [headings[passage.headings[-1]] if passage.headings else "" for passage in passages],
        [above[passage.headings] for passage in passages],
    )


def coverage(query: str, text: str) -> float:
    """The share, from 0 to 1, of the query's meaningful terms that `text` has."""
    wanted, present = query_terms(query), set(terms(text))
    found = sum(term in present or (is_lone_character(term) and term in text) for term in wanted)
    return found / len(wanted) if wanted else 0.0
