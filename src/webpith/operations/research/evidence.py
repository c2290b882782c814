"""Choose the passages that answer each query, and tell copies of a page apart from sources. Pure."""

import re
import zlib
from collections import Counter
from urllib.parse import quote

from webpith.content.addresses import with_anchor
from webpith.content.markdown.links import LINK_ADDRESS
from webpith.content.markdown.text import plain_text
from webpith.content.passages import Passage, Question, coverage, rank, split
from webpith.document import Document

from .results import Evidence, Source

_FOR_A_QUERY = 4
_FROM_ONE_SOURCE = 3
# Sharing a word or two with a query is not evidence for it: a passage needs most of them, or a good score.
_ENOUGH_SCORE = 12.5
_ENOUGH_COVERAGE = 0.75
_ENOUGH_FOREIGN_COVERAGE = 0.5  # scores count meaning, which is known for English only
_SCORE_REACH = 6  # scores are log-odds: a passage this far behind the best adds only tokens
_COPIED_SHARE = 0.8
_SHINGLE = 5


def fingerprint(markdown: str) -> frozenset[int]:
    """Runs of words, hashed. Link addresses are left out, since a mirror has its own."""
    words = re.findall(r"[\u3040-\u9fff]|\w+", LINK_ADDRESS.sub("", markdown[:300_000]).lower())
    runs = (" ".join(words[index : index + _SHINGLE]) for index in range(max(len(words) - _SHINGLE + 1, 1)))
    return frozenset(zlib.crc32(run.encode()) for run in runs)


def repeats(later: frozenset[int], earlier: frozenset[int]) -> bool:
    """True if the later text adds little to the earlier."""
    return len(later & earlier) >= _COPIED_SHARE * len(later)


def choose_evidence(pages: list[tuple[Source, Document]], queries: list[str], max_chars: int) -> list[Evidence]:
    """Queries take turns, so each has its best passage before any has a second. The last is the question itself."""
    owned = [(source, passage) for source, document in pages for passage in split(document)]
    owned = [(source, passage) for source, passage in owned if not passage.is_bare_heading and _body(passage).strip()]
    passages = [passage for _, passage in owned]
    candidates = {query: _best_for(Question(query), owned, passages) for query in queries[:-1]}
    candidates[queries[-1]] = _best_for(Question(queries[-1], queries[:-1]), owned, passages)
    chosen: dict[int, list[str]] = {}
    for turn in range(_FOR_A_QUERY):
        for query, indexes in candidates.items():
            if turn < len(indexes):
                index = indexes[turn]
                cost = 0 if index in chosen else len(passages[index].text)
                if turn == 0 or cost <= max_chars:
                    max_chars -= cost
                    chosen.setdefault(index, []).append(query)
    in_order = sorted(chosen, key=lambda index: queries.index(chosen[index][0]))
    return [_evidence(number, *owned[index], chosen[index]) for number, index in enumerate(in_order, 1)]


def _best_for(question: Question, owned: list[tuple[Source, Passage]], passages: list[Passage]) -> list[int]:
    best: list[int] = []
    taken: Counter[str] = Counter()
    seen: list[frozenset[int]] = []
    is_english = all(letter.isascii() for letter in question.text if letter.isalpha())
    enough = _ENOUGH_COVERAGE if is_english else _ENOUGH_FOREIGN_COVERAGE
    ranked = list(rank(passages, question).scores.items())[:60]
    for index, score in ranked:
        source, passage = owned[index]
        if len(best) == _FOR_A_QUERY or (best and score < ranked[0][1] - _SCORE_REACH):
            break
        context = " ".join((source.title, *passage.headings, plain_text(passage.readable)))
        is_covered = any(coverage(phrasing, context) >= enough for phrasing in (question.text, *question.also))
        if taken[source.url] < _FROM_ONE_SOURCE and (score >= _ENOUGH_SCORE or is_covered):
            words = fingerprint(_body(passage))
            if not any(repeats(words, earlier) for earlier in seen):
                best.append(index)
                seen.append(words)
                taken[source.url] += 1
    return best


def _body(passage: Passage) -> str:
    """Without the headings that it opens with, which are given beside it."""
    return re.sub(r"\A(?:\s*#{1,6} .*(?:\n+|\Z))*", "", passage.text) if passage.headings else passage.text


def _evidence(number: int, source: Source, passage: Passage, queries: list[str]) -> Evidence:
    body = _body(passage)
    start, text = passage.end - len(body), body.rstrip()
    return Evidence(
        number=number,
        queries=queries,
        quote=text,
        start=start,
        end=start + len(text),
        url=source.url,
        link=scrolling_link(source.url, passage.anchor, text),
        title=source.title,
        date=source.date,
        heading=" > ".join(heading for heading in passage.headings[-2:] if heading != source.title),
        before=passage.before,
        after=passage.after,
        hash=source.hash,
    )


def scrolling_link(url: str, anchor: str, markdown: str) -> str:
    """A text fragment, which must lie within one block; browsers that don't find it go to the anchor."""
    lines = [re.sub(r"^\s*(?:[-*+]|\d+\.) ", "", line) for line in re.split(r"[\n\t]", plain_text(markdown))]
    words = next((line for line in lines if len(line.split()) >= 5), max(lines, key=len)).split()[:7]
    opening = " ".join(words)[:80]
    link = with_anchor(url, quote(anchor, safe="=:"))
    directive = f"{'' if '#' in link else '#'}:~:text={quote(opening, safe='').replace('-', '%2D')}"
    return link + directive if opening else link
