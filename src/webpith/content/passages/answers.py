"""The passages that answer a query, laid out for reading and citing."""

from collections.abc import Sequence
from itertools import pairwise

from webpith.content.markdown.blocks import scan
from webpith.document import Document

from .budget import Budget, View
from .cutting import EXCERPT_CHARS, GAP, Passage, cut_passages
from .definitions import Place, Symbol, ambiguity_note, find_definitions, parse_symbol
from .outlines import outline
from .paging import cut, window
from .ranking import MOST_POINTERS, Ranking, rank, weak_notes
from .sections import find_sections
from .words import Question

_SMALLEST_PASSAGE = 60
_MOST_PASSAGES = 100
_PASSAGES_WITHOUT_BUDGET = 12
_EXTRA_REACH = 1.0
"""These passages are small, so more of them are worth showing."""
_FIRST_OF_ITS_PAGE = 4.0
"""What a page's best passage gains when pages compete, so that each good source is heard."""
_MISFITS = 8
"""How many passages may fail to fit before the rest, which are worse, are left alone."""
_LONGEST_SIGNATURE = 240


def answer(
    pages: Sequence[tuple[str, Document]],
    query: str,
    budget: Budget,
    total: Budget | None = None,
    span: tuple[int, int] | None = None,
    also: Sequence[str] = (),
) -> list[View]:
    """One view for each (url, document). `budget` is each page's; `total` goes to the best passages of them all."""
    left = total or Budget()
    tightest = budget.within(left)
    limits = [limit for limit in (tightest.chars, tightest.bytes and tightest.bytes // 2) if limit is not None]
    size = max(min([EXCERPT_CHARS, *(limit // 2 for limit in limits)]), _SMALLEST_PASSAGE)
    excerpts = [_Excerpt(url, document, span, size) for url, document in pages]
    most = _MOST_PASSAGES if limits else _PASSAGES_WITHOUT_BUDGET
    question = Question(query, also)
    places = [(excerpt, index) for excerpt in excerpts for index in excerpt.candidates]
    ranking = rank([excerpt.passages[index] for excerpt, index in places], question)
    for (excerpt, index), behind in _in_order_of_merit(places, ranking, question).items():
        size = len(excerpt.content) + len(excerpt.passages[index].text)
        if behind > 0 and behind >= ranking.reach(size) + _EXTRA_REACH:
            continue
        if excerpt.misfits <= _MISFITS and len(excerpt.chosen) < most:
            left = left.plus(excerpt.content)
            room = budget.within(left)
            excerpt.add(index, room, may_cut=room == tightest)
            left = left.less(excerpt.content)
    for excerpt in excerpts:
        left = left.plus(excerpt.content)
        excerpt.add_pointers(budget.within(left))
        left = left.less(excerpt.content)
    spare = left.scaled(1 / max(sum(not excerpt.ranked for excerpt in excerpts), 1))
    views = [excerpt.view(budget.within(spare)) for excerpt in excerpts]
    if ranking.scores and ranking.is_weak and not any(excerpt.is_defined for excerpt in excerpts):
        views[0].notes += weak_notes(question, "Fetch")
    return views


def _in_order_of_merit(
    places: list[tuple["_Excerpt", int]], ranking: Ranking, question: Question
) -> dict[tuple["_Excerpt", int], float]:
    """Of each page, a symbol's definition, or else its passages, each with how far it is behind the page's best."""
    best: dict[_Excerpt, float] = {}
    merits = []
    for position, score in ranking.scores.items():
        excerpt, index = places[position]
        behind = best.setdefault(excerpt, score) - score
        merits.append((score + (0 if excerpt.ranked else _FIRST_OF_ITS_PAGE), position, behind))
        excerpt.ranked.append(index)
    ordered = {places[position]: behind for _, position, behind in sorted(merits, key=lambda merit: -merit[0])}
    if not (symbol := parse_symbol(question.text)):
        return ordered
    first = {(excerpt, index): 0.0 for excerpt in best for index in excerpt.definition_of(symbol)}
    return first | {place: ordered[place] for place in ordered if place not in first and not place[0].is_defined}


class _Excerpt:
    """One page's part of the answer, as it grows."""

    def __init__(self, url: str, document: Document, span: tuple[int, int] | None, size: int) -> None:
        self._url, self._document, self._text, self._span = url, document, document.markdown, span
        self._blocks = blocks = scan(document)
        sections = find_sections(document, blocks)
        if span:
            blocks = [block for block in blocks if block.start < span[1] and block.end > span[0]]
        self._definitions = {section.anchor: section for section in sections if not section.level}
        self._labels: dict[int, str] = {}
        self.passages = cut_passages(document, blocks, sections, size)
        # A heading with nothing of its own is found through the passages under it, if there are any.
        self.candidates = [
            index
            for index, (passage, following) in enumerate(pairwise([*self.passages, None]))
            if not (passage and following and passage.is_bare_heading and following.headings[:-1] == passage.headings)
        ]
        self.ranked: list[int] = []
        """The passages that match, best first."""
        self.chosen: list[int] = []
        self.content = ""
        self.misfits = 0
        self.is_defined = False
        """The page has the definition of the symbol that was asked for, so it shows nothing else."""
        self._notes: list[str] = []

    def definition_of(self, symbol: Symbol) -> list[int]:
        """The opening of each overload, then the rest of each. Of a name with several owners, only the openings."""
        places = [Place(self._url, passage.headings, passage.anchor, passage.text) for passage in self.passages]
        found = find_definitions(symbol, places)
        found = [definition for definition in found if definition.fit == found[0].fit]
        self.is_defined = any(definition.is_exclusive for definition in found)
        overloads = [overload for definition in found for overload in definition.overloads]
        openings = [overload[0] for overload in overloads]
        if len(found) > 1:
            self._notes.append(ambiguity_note(str(symbol), len(found)))
            self.ranked = list(dict.fromkeys(openings + self.ranked))
            return openings
        return openings + [index for overload in overloads for index in overload[1:]]

    def add_pointers(self, room: Budget) -> None:
        """Name the next best sections, as far as there is room."""
        shown = {self.passages[index].anchor for index in self.chosen}
        titles = {passage.anchor: passage.headings[-1] for passage in reversed(self.passages) if passage.headings}
        anchors = dict.fromkeys(self.passages[index].anchor for index in self.ranked)
        further = [anchor for anchor in anchors if anchor and anchor in titles and anchor not in shown]
        lines = [
            f"- #{anchor}" if titles[anchor] == anchor else f"- {titles[anchor]} (#{anchor})" for anchor in further
        ]
        head = f"{self.content}\n\nNext best:\n"
        if self.chosen and (fitting := room.less(head).first_lines(lines[:MOST_POINTERS])):
            self.content = head + "\n".join(fitting)

    def add(self, index: int, room: Budget, may_cut: bool) -> None:
        chosen = sorted([*self.chosen, index])
        if room.holds(content := self._lay_out(chosen)):
            self.chosen, self.content = chosen, content
        elif may_cut and not self.chosen:  # the best passage alone is larger than the budget
            passage = self.passages[index]
            self.content = cut(self._text, self._blocks, passage.start, room, passage.end).content
            self.chosen, self.misfits = chosen, _MISFITS + 1
        else:
            self.misfits += 1

    def view(self, spare: Budget) -> View:
        if self.chosen:
            count = f"{len(self.chosen)} of {max(len(self.ranked), len(self.chosen)):,}"
            return View(self.content, None, [f"The best {count} matching passages, in page order.", *self._notes])
        if self.ranked:
            return View("", None, ["Better passages of other pages took the budget: fetch this page alone."])
        document, span = self._document, self._span
        view = window(document, span[0], spare, span[1]) if span else outline(document, spare)
        return View(view.content, view.next_offset, ["No passage matches the query.", *view.notes])

    def _lay_out(self, chosen: list[int]) -> str:
        """Neighbours run on as they do in the page. Each change of section is labelled, and each gap marked."""
        parts: list[str] = []
        last: Passage | None = None
        previous = -1
        for index in chosen:
            passage = self.passages[index]
            adjacent = index == previous + 1
            same_section = last is not None and (last.headings, last.anchor) == (passage.headings, passage.anchor)
            if last and adjacent and same_section:
                parts[-1] = parts[-1].removesuffix(last.after) + self._text[last.end : passage.end] + passage.after
            else:
                if not adjacent and (last or not passage.headings):
                    parts.append(GAP)
                if not same_section or not passage.headings:
                    if index not in self._labels:
                        self._labels[index] = self._label(passage)
                    parts.append(self._labels[index])
                parts.append(passage.readable[passage.heading_end :])
            last, previous = passage, index
        return "\n\n".join(filter(None, (part.strip("\r\n") for part in parts)))

    def _label(self, passage: Passage) -> str:
        """The heading path and the anchor; for a later part of an API definition, its signature too."""
        if self._document.verbatim and not passage.headings:
            return "(#L{})".format(self._text.count("\n", 0, passage.start) + 1)
        if not passage.headings:
            return passage.anchor and f"(#{passage.anchor})"
        path = list(passage.headings)
        # The reader has the page's title, and a qualified name says what it is a member of.
        if len(path) > 1 and path[0] in self._document.title:
            del path[0]
        while len(path) > 1 and f"{passage.anchor}.".startswith(f"{path[-1]}.") and "." in path[-1]:
            path.pop()
        label = f"## {' > '.join(path)}" + (passage.anchor and f" (#{passage.anchor})")
        found = self._definitions.get(passage.anchor)
        if found and found.body < passage.start and found.body - found.start <= _LONGEST_SIGNATURE:
            signature = self._text[found.start : found.body].strip()
            return label if "```" in signature else f"{label}\n\n{signature} {GAP}"
        return label
