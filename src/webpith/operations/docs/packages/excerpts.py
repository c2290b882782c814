"""Rank the passages that were found, and make a reply of the best.

In an API the answer is often the fifth name rather than the first, and one sentence tells which it is. So a reply
holds many short excerpts, each symbol's under its summary, and gives signatures only to the first few.
"""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from webpith.content.passages import Candidate, Choice, Question, terms
from webpith.content.passages.choice import pointers
from webpith.content.passages.cutting import join_neighbours, join_with_gaps
from webpith.content.passages.entries import bag_of
from webpith.content.passages.ranking import Ranking, length_cost
from webpith.content.symbols.linking import PUBLIC

from .index.passages import Found

# Log-odds that are added to a passage's score.
_BY_ROLE = {"summary": 1.0, "signature": -0.5, "detail": 0.0, "guide": 0.0, "change": 1.0}
_BY_VISIBILITY = -2.0
_BY_EXAMPLE = 1.5
_EXAMPLE = re.compile(r"```|::(?: \w+)?\n\n|>>> ")
_EXAMPLE_BELOW = 2.0
"""An example seldom has the question's words, so it scores at most this much below the passage before it."""
_RARE_WORD = 4.0
"""Of a few keywords the rarest decides: half of an HTTP client's API has `request`, and little of it `retry`."""
_EXTRA_REACH = 0.5
_SHORT, _FAR = 2400, 8.0
"""A clear winner may only echo the question, so a reply that is still this short takes passages from that far below."""
_COST_OF_LENGTH = 2.0
"""One sentence tells whether a symbol is the right one, so length counts this many times as much as on a site."""
_MOST_WEIGHED, _AT_ANY_LENGTH, _WITH_SIGNATURES = 60, 3, 2
_MOST_SECTIONS = 12
_MOST_BY_ROLE = {"change": 2, "signature": 5}
_WORDS_OF_A_COPY = 8


def rank(candidates: Sequence[Found], question: Question, rarities: Mapping[str, float] | None) -> Ranking:
    import numpy as np

    from webpith.content.passages.fusion import favour_good_pages, fuse
    from webpith.content.passages.meaning import Floats

    if not candidates:
        return Ranking()
    biases = np.array([c.bias + _BY_ROLE[c.role] + _BY_VISIBILITY * c.visibility for c in candidates], np.float32)
    biases += _BY_EXAMPLE * np.array(list(map(_is_example, candidates)))
    entries = [candidate.entry for candidate in candidates]
    texts = [entry.text for entry in entries]
    query = question.phrasings[0]
    if rarities and (words := query.meaningful) and not query.is_question:
        held = [set(f"{entry.terms} {entry.own_terms}".split()) for entry in entries]
        weights = np.array([rarities[word] for word in words]) ** 2
        biases += _RARE_WORD * np.array([[word in terms for word in words] for terms in held]) @ weights / weights.sum()
    pages = np.unique([candidate.page for candidate in candidates], return_inverse=True)[1]

    def adjust(scores: Floats) -> Floats:
        return favour_good_pages(scores + biases, pages)

    return fuse(question, bag_of(entries), texts, "across_pages", adjust, rarities)


def excerpts(candidates: Sequence[Found], ranking: Ranking, max_chars: int) -> Choice:
    """After the best, the likeliest for their length. With their headings and sources they fit `max_chars`."""
    scores, best = _with_examples(candidates, ranking.scores), max(ranking.scores.values(), default=0)
    leading = {candidates[index].page for index in islice(scores, _WITH_SIGNATURES)}
    openings = {
        each.page: each if each.page in leading else _without_signature(each)
        for each in candidates
        if each.role in ("summary", "signature")
    }

    def with_opening(index: int) -> dict[int, Found]:
        candidate = candidates[index]
        return {each.position: each for each in (candidate, openings.get(candidate.page, candidate))}

    def behind(index: int) -> float:
        if scores[index] == best:
            return -math.inf
        if index in islice(scores, _AT_ANY_LENGTH):
            return best - scores[index]
        return best - scores[index] + _COST_OF_LENGTH * length_cost(_joined(with_opening(index)).size)

    groups: dict[tuple[str, str], dict[int, Found]] = {}
    sizes: dict[tuple[str, str], int] = {}
    by_role: Counter[str] = Counter()
    said: set[str] = set()
    for distance, index in sorted((behind(index), index) for index in islice(scores, _MOST_WEIGHED)):
        candidate = candidates[index]
        key, paragraphs = _section(candidate), _paragraphs(candidate)
        if (paragraphs and paragraphs <= said) or by_role[candidate.role] == _MOST_BY_ROLE.get(candidate.role):
            continue
        if key not in groups and len(groups) == _MOST_SECTIONS:
            continue
        group = groups.get(key, {}) | with_opening(index)
        trial = sizes | {key: _joined(group).size}
        size = sum(trial.values())
        is_worth_it = distance < ranking.reach(size) + _EXTRA_REACH or (size <= _SHORT and distance < _FAR)
        if not groups or (size <= max_chars and is_worth_it):
            groups[key], sizes = group, trial
            by_role[candidate.role] += 1
            said |= {paragraph for each in group.values() for paragraph in _paragraphs(each)}
    sections = dict.fromkeys(_section(candidates[index]) for index in scores)
    passages = [_joined(groups[key]).within(max_chars) for key in sections if key in groups]
    unshown = (each for index in ranking.near_the_best() if _section(each := candidates[index]) not in groups)
    named = (each for each in unshown if each.visibility == PUBLIC and each.role != "change")
    return Choice(passages, pointers(named, passages), ranking.is_weak, ranking=ranking)


def _paragraphs(candidate: Found) -> set[str]:
    """The terms of each paragraph that is long enough to tell a copy by. A README often repeats the comments."""
    paragraphs = (terms(paragraph) for paragraph in candidate.entry.text.split("\n\n") if "```" not in paragraph)
    return {" ".join(words) for words in paragraphs if len(words) >= _WORDS_OF_A_COPY}


def _without_signature(opening: Found) -> Found:
    summary = opening.entry.text.partition("```\n\n")[2] if opening.entry.text.startswith("```") else ""
    return replace(opening, entry=replace(opening.entry, text=summary)) if summary else opening


def _is_example(candidate: Found) -> bool:
    return candidate.role == "guide" and bool(_EXAMPLE.search(candidate.entry.text))


def _with_examples(candidates: Sequence[Found], scores: dict[int, float]) -> dict[int, float]:
    """Best first."""
    examples = {(_section(each), each.position): at for at, each in enumerate(candidates) if _is_example(each)}
    raised = dict(scores)
    for index, score in scores.items():
        before = candidates[index]
        if (example := examples.get((_section(before), before.position + 1))) is not None and not _is_example(before):
            raised[example] = max(raised.get(example, -math.inf), score - _EXAMPLE_BELOW)
    return dict(sorted(raised.items(), key=lambda pair: -pair[1]))


def _section(candidate: Found) -> tuple[str, str]:
    return candidate.page, candidate.entry.heading


def _joined(group: dict[int, Found]) -> Candidate:
    first, *rest = (group[position] for position in sorted(group))
    runs, position = [first.entry.text], first.position
    for each in rest:
        is_next = each.position == position + 1
        runs.append(join_neighbours((runs.pop(), each.entry.text)) if is_next else each.entry.text)
        position = each.position
    text = join_with_gaps(textwrap.dedent(run).strip("\n") for run in runs)
    return Candidate(replace(first.entry, text=text), first.page, first.source)
