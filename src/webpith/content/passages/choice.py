"""Which of many pages' passages make the answer to a question, and which are only pointed to."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate

from msgspec import Struct, field
from msgspec.structs import replace

from webpith.printable import counted

from .budget import share
from .cutting import join_neighbours
from .definitions import Definition, Place, Symbol, ambiguity_note, find_definitions, parse_symbol
from .entries import Candidate, bag_of
from .excerpts import excerpts
from .ranking import MOST_POINTERS, Ranking
from .words import Question

LISTED_DEFINITIONS = 12

_SHOWN_DEFINITIONS = 3
_SMALLEST_PASSAGE = 300
_CUT_NOTE = "The text goes on; fetch its source for the rest."
_RELEASE_NOTES = re.compile(
    r"/(?:change[-_]?logs?|changes|whats[-_]?new|news|(?:version[-_]?)?history|rel(?:ease)?[-_]?(?:notes|log)|releases"
    r"|release-\d)(?![a-z])",
    re.I,
)
_ABOUT_RELEASES = re.compile(r"\b(?:change|new in|what.?s new|releas|remov|added|since|upgrad|v?\d+\.\d)", re.I)
_RELEASE_NOTES_BIAS = -4.0


class Choice(Struct):
    passages: list[Candidate] = []
    """The best section's first."""
    pointers: list[Candidate] = []
    """The next best sections, which are named but not shown."""
    is_weak: bool = True
    """The answer is probably elsewhere, or in other words."""
    notes: list[str] = []
    is_definition: bool = False
    """The question is a symbol, and these passages define it."""
    ranking: Ranking = field(default_factory=Ranking)


def choose(
    candidates: Sequence[Candidate],
    question: Question,
    max_chars: int,
    rarities: Mapping[str, float] | None = None,
    limit: int | None = None,
) -> Choice:
    """A symbol's definition, or excerpts of the best passages. With their headings and sources they fit `max_chars`.

    The candidates of one page come in page order. `rarities` is for candidates drawn from a larger collection; by
    default they are their own. `limit` asks for that many whole passages, however weak and long.
    """
    ranking = rank_candidates(candidates, question, rarities)
    choice = Choice(is_weak=ranking.is_weak, ranking=ranking)
    namesakes: list[Candidate] = []
    if symbol := parse_symbol(question.text):
        places = [Place(c.page, c.entry.heading.split(" > "), c.entry.anchor, c.entry.text) for c in candidates]
        if definitions := _best_first(find_definitions(symbol, places), candidates, question, ranking):
            _show_definitions(choice, candidates, definitions, str(symbol), max_chars)
        elif len(symbol.parts) > 1:
            others = find_definitions(Symbol(symbol.parts[-1:], False), places)
            namesakes = [candidates[other.overloads[0][0]] for other in others]
    if choice.is_definition and not limit:
        return choice
    defining = "\n".join(found.entry.text for found in choice.passages)
    rest = {at: score for at, score in ranking.scores.items() if candidates[at].entry.text not in defining}
    room = max_chars - sum(found.size for found in choice.passages)
    if limit:
        distinct: dict[str, Candidate] = {}
        for index in rest:
            distinct.setdefault(candidates[index].entry.text, candidates[index])
        choice.passages = [*choice.passages, *distinct.values()][:limit]
    elif not choice.passages or room >= _SMALLEST_PASSAGE:
        shown = _by_section(excerpts(candidates, replace(ranking, scores=rest), question, rarities, room))
        choice.passages += [found.within(room) for found in shown]
        if shown and shown[0].size > room:
            choice.notes.append(_CUT_NOTE)
    if {found.source for found in namesakes} & {found.source for found in choice.passages}:
        choice.notes.append(f"No definition of `{symbol}` was found, only of namesakes. It may be inherited.")
        choice.pointers = pointers(namesakes, choice.passages)
    if not choice.pointers and not choice.is_definition:
        choice.pointers = pointers((candidates[index] for index in ranking.near_the_best()), choice.passages)
    return choice


def release_notes_bias(page: str, question: Question) -> float:
    """Release notes mention everything and explain little. A page called `history` may be about a shell's, though."""
    if not (found := _RELEASE_NOTES.search(page)) or _ABOUT_RELEASES.search(question.text):
        return 0
    return 0 if found[0][1:].lower() in question.text.lower() else _RELEASE_NOTES_BIAS


def rank_candidates(
    candidates: Sequence[Candidate], question: Question, rarities: Mapping[str, float] | None = None
) -> Ranking:
    import numpy as np

    from .fusion import favour_good_pages, fuse
    from .meaning import Floats

    if not candidates:
        return Ranking()
    entries = [candidate.entry for candidate in candidates]
    biases = np.array([each.bias + release_notes_bias(each.page, question) for each in candidates], np.float32)
    pages = np.unique([candidate.page for candidate in candidates], return_inverse=True)[1]

    def adjust(scores: Floats) -> Floats:
        return favour_good_pages(scores + biases, pages)

    return fuse(question, bag_of(entries), [entry.text for entry in entries], "across_pages", adjust, rarities)


def pointers(ranked: Iterable[Candidate], shown: Sequence[Candidate]) -> list[Candidate]:
    """The first few sections that are not shown, without the copies of a text that stands on several pages."""
    seen = {key for found in shown for key in (found.source, found.entry.terms)}
    named: list[Candidate] = []
    for candidate in ranked:
        if len(named) < MOST_POINTERS and seen.isdisjoint((candidate.source, candidate.entry.terms)):
            named.append(candidate)
            seen |= {candidate.source, candidate.entry.terms}
    return named


def _by_section(shown: dict[int, Candidate]) -> list[Candidate]:
    """Those of one section stand together, in page order, where its best one ranks."""
    sections: dict[tuple[str, str], list[int]] = {}
    for index, found in shown.items():
        sections.setdefault((found.source, found.entry.heading), []).append(index)
    return [shown[index] for section in sections.values() for index in sorted(section)]


def _best_first(
    definitions: list[Definition], candidates: Sequence[Candidate], question: Question, ranking: Ranking
) -> list[tuple[bool, Definition]]:
    """Each definition, and whether it has as good a claim to the name as the first."""

    def claim(definition: Definition) -> tuple[float, ...]:
        first = candidates[definition.overloads[0][0]]
        bias = first.bias + release_notes_bias(first.page, question)
        # A heading in a tutorial may have the name too, but its anchor is a slug, not the name itself.
        has_own_anchor = first.entry.anchor.endswith(definition.name)
        return bias <= _RELEASE_NOTES_BIAS, definition.fit, -round(bias), not has_own_anchor

    ordered = sorted(definitions, key=lambda found: (claim(found), -ranking.scores.get(found.overloads[0][0], 0)))
    return [(claim(found) == claim(ordered[0]), found) for found in ordered]


def _show_definitions(
    choice: Choice, candidates: Sequence[Candidate], definitions: list[tuple[bool, Definition]], name: str, room: int
) -> None:
    def opening(definition: Definition) -> Candidate:
        return candidates[definition.overloads[0][0]]

    def pointer(definition: Definition) -> Candidate:
        return replace(opening(definition), entry=replace(opening(definition).entry, heading=definition.name))

    choice.is_weak, choice.is_definition = False, definitions[0][1].is_exclusive
    rivals = {opening(found).entry.text: opening(found) for is_equal, found in definitions if is_equal}
    if len(rivals) > 1:
        choice.passages = _sharing(list(rivals.values())[:_SHOWN_DEFINITIONS], room // 2)  # the list needs room too
        choice.pointers = [pointer(found) for _, found in definitions[:LISTED_DEFINITIONS]]
        choice.notes.append(ambiguity_note(name, len(definitions)))
        return
    texts = {join_neighbours(candidates[at].entry.text for at in run): run[0] for run in definitions[0][1].overloads}
    overloads = [candidates[first].with_text(text) for text, first in texts.items()]
    choice.passages = _sharing(overloads, room)
    if left_out := len(overloads) - len(choice.passages):
        choice.notes.append(f"{counted(left_out, 'more overload')} did not fit; fetch the source for all of them.")
    elif choice.passages != overloads:
        choice.notes.append(_CUT_NOTE)
    choice.pointers = [pointer(found) for is_equal, found in definitions if not is_equal][:MOST_POINTERS]


def _sharing(passages: list[Candidate], room: int) -> list[Candidate]:
    """As many as can have a few lines each, in even shares of the room."""
    sizes = [each.size for each in passages]
    least = max(each.within(_SMALLEST_PASSAGE).size for each in passages)
    count = bisect_right(list(accumulate(min(size, least) for size in sizes)), room) or 1
    return [each.within(size) for each, size in zip(passages, share(sizes[:count], room), strict=False)]
