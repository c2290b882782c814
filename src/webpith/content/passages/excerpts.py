"""A short reply from ranked passages: the best one whole, and of the others only the part that may answer.

The leading passages are cut into parts of a few sentences, which are ranked in their turn. A part's score is a blend
of its passage's and its own, less a cost for its length. Parts are taken in that order while they are within reach of
the best. An excerpt runs from the first part that was taken to the last, so it is the page's own text, unbroken.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec import Struct

from webpith.document import Document

from .cutting import EXCERPT_CHARS, TERM, Passage, split
from .entries import Candidate
from .ranking import Ranking, length_cost
from .words import Question, joined_terms, terms

_PASSAGES = 16
_LABEL_CHARS = 100


class _Part(Struct, gc=False):
    owner: int
    """The position of the candidate that it is part of."""
    own: Passage
    first: Passage
    """Where an excerpt must begin, so that it says which option or term it describes."""
    terms: str


def excerpts(
    candidates: Sequence[Candidate],
    ranking: Ranking,
    question: Question,
    rarities: Mapping[str, float] | None,
    max_chars: int,
) -> dict[int, Candidate]:
    """By position, best first. The first is given even if it does not fit."""
    distinct: dict[str, int] = {}
    for index in ranking.near_the_best():
        distinct.setdefault(candidates[index].entry.terms or candidates[index].entry.text, index)
    parts = [part for index in islice(distinct.values(), _PASSAGES) for part in _parts(index, candidates[index])]
    if not parts:
        return {}
    (leader, _), *others = _below_best(parts, candidates, ranking, question, rarities)
    shown = {leader.owner: candidates[leader.owner]}
    if shown[leader.owner].size > max_chars:
        return {leader.owner: _excerpt(shown[leader.owner], [leader])}
    taken: dict[int, list[_Part]] = {}
    seen = {part.terms for part in parts if part.owner == leader.owner}
    for part, behind in others:
        grown = [*taken.get(part.owner, []), part]
        trial = shown | {part.owner: _excerpt(candidates[part.owner], grown)}
        size = sum(each.size for each in trial.values())
        if part.terms not in seen and size <= max_chars and behind < ranking.reach(size):
            shown, taken[part.owner] = trial, grown
            seen.add(part.terms)
    return shown


def _parts(owner: int, candidate: Candidate) -> list[_Part]:
    entry, parts = candidate.entry, []
    named: Passage | None = None
    for passage in split(Document(markdown=entry.text), EXCERPT_CHARS):
        names = [line for line in passage.text.split("\n\n") if TERM.fullmatch(line)]
        begins_anew = bool(names) and passage.text.startswith(names[0])
        first = passage if begins_anew else named or passage
        parts.append(_Part(owner, passage, first, joined_terms(passage.readable)))
        if names and "".join(terms(names[-1])[:1]) not in entry.own_terms.split():  # else the heading names it
            named = passage
    return parts


def _below_best(
    parts: list[_Part],
    candidates: Sequence[Candidate],
    ranking: Ranking,
    question: Question,
    rarities: Mapping[str, float] | None,
) -> list[tuple[_Part, float]]:
    """The best part first. Then the others, the likeliest for their length first, each with how far it is behind."""
    from .fusion import fuse
    from .meaning import Bag

    entries = [candidates[part.owner].entry for part in parts]
    bag = Bag([part.terms for part in parts], [e.own_terms for e in entries], [e.above_terms for e in entries])
    texts = [part.own.readable for part in parts]
    own = fuse(question, bag, texts, "within_pages", lambda scores: scores, rarities).scores
    least = min(own.values(), default=0)
    scores = [(2 * ranking.scores[part.owner] + own.get(at, least)) / 3 for at, part in enumerate(parts)]
    best = max(scores)
    behind = [
        -math.inf if score == best else best - score + length_cost(part.own.end - part.first.start + _LABEL_CHARS)
        for part, score in zip(parts, scores, strict=True)
    ]
    return sorted(zip(parts, behind, strict=True), key=lambda pair: pair[1])


def _excerpt(candidate: Candidate, parts: list[_Part]) -> Candidate:
    first = min((part.first for part in parts), key=lambda passage: passage.start)
    last = max((part.own for part in parts), key=lambda passage: passage.end)
    return candidate.with_text((first.before + candidate.entry.text[first.start : last.end] + last.after).rstrip())
