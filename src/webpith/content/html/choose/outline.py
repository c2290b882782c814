"""A page cut into blocks of text, with its tree as flat arrays.

A *run* is a text node or a folded element, a *block* is the runs that a browser sets as one paragraph, and a *group* is
a stretch of two or more blocks that some element wraps. Elements, runs and blocks are numbered in page order, so
whatever an element holds is a range, and sums over subtrees or ancestors are prefix sums: linear time at any depth.
"""

from collections import deque
from itertools import islice, repeat
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from turbohtml import Element, Node, Text

from webpith.content.html.render.walk import BLOCKS

from .arrays import Array, covered, integers, nearest, prefix_sums, subtree_maxima

EDGE_BLOCKS = 3000
"""A huge page has this many blocks at each end, where its menus are. All between is one block, which is always kept."""

HEADING_TAGS = "h1 h2 h3 h4 h5 h6"
_BLOCK_TAGS = " ".join(sorted(BLOCKS))
_INLINE_TAGS = "a b br button code em i iframe img input label small strong time video"
_TAG_CODES = {tag: code for code, tag in enumerate(f"{_BLOCK_TAGS} {_INLINE_TAGS}".split(), 1)}
_FOLDABLE = frozenset({"pre", "math", "p", "dt", "ul", "nav", "header", "footer", "tbody"})
_MIDDLE_RUNS, _MAX_CHARACTERS = 2000, 1_000_000  # describing a character takes some 40 bytes
_MANY_RUNS = 50_000  # past these, every paragraph is one run
_LONGEST_TABLE = 2000  # rows; a longer one is one run
_DEEPEST_FOLD = 43  # each test reads a subtree, so only so many may nest


def tag_set(tags: str) -> Array:
    """A table that says, for each of `Outline.tag_codes`, whether it is one of `tags`."""
    table = np.zeros(len(_TAG_CODES) + 1, bool)
    table[[_TAG_CODES[tag] for tag in tags.split()]] = True
    return table


_IS_BLOCK, _IS_LINK = tag_set(_BLOCK_TAGS), tag_set("a")
IS_CODE, IS_AROUND = tag_set("pre"), tag_set("nav footer aside")


class Fold(NamedTuple):
    """The links of an element that is read as one run. Folding spares the walk half of a page's elements."""

    run: int
    middle_target: str
    link_count: int
    link_share: float


def _fold(element: Element, tag: str, is_huge: bool) -> tuple[str, list[Element], float] | None:
    """The text, links and share of link text of code, a paragraph rich in markup, or a menu; otherwise None."""
    if tag in ("pre", "math"):
        return (text, [], 0) if (text := element.text.strip()) else None
    if tag == "tbody":
        text = " ".join(islice(element.stripped_strings, 10_000)) if len(element) > _LONGEST_TABLE else ""
        return (text, [], 0) if text else None
    is_paragraph = tag in ("p", "dt")
    if is_paragraph and not is_huge and (len(element) < 4 or element.find("br") is not None):
        return None
    if next(islice(element.ancestors, _DEEPEST_FOLD, None), None) is not None:
        return None
    if is_paragraph:
        if len(text := element.text.strip()) < (1 if is_huge else 80):
            return None
        links = list(element.iter_elements("a"))
        return text, links, min(sum(len(link.text) for link in links) / len(text), 1)
    links = list(element.iter_elements("a"))
    if len(links) < 3:
        return None
    strings = list(element.stripped_strings)
    text, slack = " ".join(strings), 1 if tag == "ul" else 2
    if not strings or len(strings) > 1.1 * slack * len(links) or len(text) > 22 * slack * len(links):
        return None
    if max(map(len, strings)) > 80 * slack or next(element.iter_elements(("h1", "main", "pre")), None) is not None:
        return None
    return text, links, min(len(links) / len(strings), 1)


class Outline:
    """The elements, runs, blocks and groups of a body."""

    def __init__(self, body: Element) -> None:
        self._walk(body)
        if self.texts:
            self._cut_blocks()
            self._find_groups()
            self.links = (_IS_LINK[self.tag_codes] & self.has_text).nonzero()[0]
            self.targets = [self.elements[link].attr("href") for link in self.links.tolist()]

    def _walk(self, body: Element) -> None:
        elements, tags, starts = [body], ["body"], [0]
        self.folds: list[Fold] = []
        runs: list[Node] = []
        texts: list[str] = []
        holders: list[int] = []
        numbers: dict[Node | None, int] = {body: 0}
        nodes = body.descendants
        for node in nodes:
            if type(node) is Element:
                numbers[node] = len(elements)
                elements.append(node)
                tags.append(tag := node.tag)
                starts.append(len(runs))
                if tag in _FOLDABLE and (folded := _fold(node, tag, len(runs) > _MANY_RUNS)):
                    text, links, link_share = folded
                    if links:
                        target = links[len(links) // 2].attr("href") or "#"
                        self.folds.append(Fold(len(runs), target, len(links), link_share))
                    runs.append(node)
                    texts.append(text)
                    holders.append(numbers[node])
                    deque(zip(node.descendants, nodes, strict=False), maxlen=0)  # skips all that it holds
            elif type(node) is Text and (text := node.data.strip()):
                runs.append(node)
                texts.append(text)
                holders.append(numbers[node.parent])
        self.elements, self.tags, self.runs, self.texts = elements, tags, runs, texts
        self._numbers = numbers
        self.tag_codes = integers(map(_TAG_CODES.get, tags, repeat(0)))
        self.parents = integers(map(numbers.get, map(attrgetter("parent"), elements), repeat(0)))
        self.holders = integers(holders)
        self.run_starts = integers(starts)
        own_stops = self.run_starts.copy()
        np.maximum.at(own_stops, self.holders, np.arange(1, len(runs) + 1))
        self.run_stops = subtree_maxima(self.parents, own_stops)
        self.has_text = self.run_stops > self.run_starts

    def _cut_blocks(self) -> None:
        self.is_block = _IS_BLOCK[self.tag_codes]
        opens = np.bincount(self.run_starts[self.tag_codes == _TAG_CODES["br"]], minlength=len(self.runs) + 1) > 1
        opens[self.run_starts[self.is_block]] = opens[self.run_stops[self.is_block]] = True
        opens[opens.nonzero()[0][EDGE_BLOCKS + 1 : -EDGE_BLOCKS]] = False
        numbers = opens.cumsum() - 1
        self.block_of_run = numbers[:-1]
        self.block_edges = opens.nonzero()[0]
        """Block `i` is the runs from `block_edges[i]` up to `block_edges[i + 1]`."""
        self.count = len(self.block_edges) - 1
        self.starts = numbers[self.run_starts]
        self.stops = np.where(self.has_text, numbers[self.run_stops - 1] + 1, self.starts)
        self.owners = nearest(self.parents, self.is_block)[self.holders[self.block_edges[:-1]]]
        """The block-level element in which each block stands."""

    def _find_groups(self) -> None:
        spans = self.stops - self.starts
        heads = (spans > 1) & (spans < spans[self.parents])
        heads[0] = True
        self.groups = heads.nonzero()[0]
        """The outermost element of each group. The first is the body."""
        self.group_of_element = (heads.cumsum() - 1)[nearest(self.parents, heads)]
        self.group_parents = self.group_of_element[self.parents[self.groups]]
        self.group_of_block = self.group_of_element[self.owners]

    def sampled_texts(self) -> list[str]:
        """The text of each run. On a huge page, little of the middle block and only the start of long runs."""
        texts = self.texts
        if self.count == 2 * EDGE_BLOCKS:
            start, stop = self.block_edges[EDGE_BLOCKS : EDGE_BLOCKS + 2].tolist()
            start = min(start + _MIDDLE_RUNS, stop)
            texts = [*texts[:start], *repeat("", stop - start), *texts[stop:]]
        if sum(map(len, texts)) > _MAX_CHARACTERS:
            longest = max(_MAX_CHARACTERS // sum(map(bool, texts)), 8)
            texts = [text[:longest] for text in texts]
        return texts

    def matching(self, selector: str) -> Array:
        """Whether each element has text and matches a CSS selector."""
        body, found = self.elements[0], np.zeros(len(self.elements), bool)
        found[[self._numbers[element] for element in body.select(selector) if element in self._numbers]] = True
        found[0] = body.matches(selector)
        return found & self.has_text

    def inside(self, chosen: Array) -> Array:
        """Whether each block lies in one of the `chosen` elements."""
        return covered(self.starts[chosen], self.stops[chosen], self.count) > 0

    def totals(self, values: Array) -> Array:
        """For each element, the sum of a value over its blocks."""
        sums = prefix_sums(values)
        total: Array = sums[self.stops] - sums[self.starts]
        return total

    def holds_whole_blocks(self) -> Array:
        """Whether each element starts and ends with a block, unlike a link in a sentence."""
        edges = self.block_edges
        whole: Array = (edges[self.starts] == self.run_starts) & (edges[self.stops] == self.run_stops)
        return whole

    def block_text(self, block: int) -> str:
        return " ".join(self.texts[self.block_edges[block] : self.block_edges[block + 1]])
