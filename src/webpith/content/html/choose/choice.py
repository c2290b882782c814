"""Which blocks of a page stay, and the questions that the rules ask about that."""

from functools import cached_property

import numpy as np

from . import markup
from .arrays import Array, places
from .features import Features
from .outline import Outline

_SMALL_PAGE_WORDS, _SMALL_PAGE_LINK_WORDS = 420, 110


class Choice:
    """The blocks to `keep`, as the rules amend them one after another."""

    def __init__(self, outline: Outline, page: Features, probabilities: Array, types: dict[str, float]) -> None:
        self.outline, self.page, self.probabilities = outline, page, probabilities
        self.sizes = page.sizes + 0.01
        self.is_link = page.link_shares > 0.6
        self.element_sizes = outline.totals(self.sizes)
        link_words = (self.sizes * page.link_shares).sum()
        self.is_small = self.element_sizes[0] < _SMALL_PAGE_WORDS and link_words < _SMALL_PAGE_LINK_WORDS
        self.is_manual = types["documentation"] > 0.25 or self.is_small
        self.keep, self.expected_f1 = np.zeros(outline.count, bool), 0.0
        self._demoted = np.zeros(outline.count, bool)

    def cut(self) -> None:
        """Keep the blocks that give the highest expected F1. The less sure the page, the lower the bar."""
        order = np.argsort(-self.probabilities)
        hits = (self.probabilities * self.sizes)[order].cumsum()
        expected = 2 * hits / (self.sizes[order].cumsum() + hits[-1])
        self.keep = self.probabilities >= min(self.probabilities[order[expected.argmax()]], 0.5)
        self.expected_f1 = float(expected.max())

    def blocks(self, element: int) -> slice:
        return slice(self.outline.starts[element], self.outline.stops[element])

    def within(self, element: int) -> Array:
        inside = np.zeros(self.outline.count, bool)
        inside[self.blocks(element)] = True
        return inside

    def comments(self, selector: str) -> Array:
        """Whether each element is named for comments and matches. Testing the classes of them all would be slow."""
        elements, found = self.outline.elements, np.zeros(len(self.outline.elements), bool)
        found[[index for index in self.page.comment_bearers if elements[index].matches(selector)]] = True
        return found

    def kept_sizes(self) -> Array:
        return self.outline.totals(self.keep * self.sizes)

    def after_start(self) -> Array:
        return np.maximum.accumulate(self.keep)

    def amid_content(self) -> Array:
        return self.after_start() & np.maximum.accumulate(self.keep[::-1])[::-1]

    def kept_of_markup(self) -> Array:
        """For each block, the share of the text in the same markup that is kept."""
        markup_ids = self.page.markup_ids
        return (
            np.bincount(markup_ids, self.keep * self.sizes)[markup_ids]
            / np.bincount(markup_ids, self.sizes)[markup_ids]
        )

    def container(self) -> int:
        """The element that holds the content: the closest that says so, or else the lowest with nearly all of it."""
        kept, elements = self.kept_sizes(), self.outline.elements
        holders = places(kept >= 0.9 * kept[0])
        return next((index for index in reversed(holders) if markup.is_landmark(elements[index])), holders[-1])

    @cached_property
    def boilerplate(self) -> Array:
        return self.boilerplate_among(np.ones(self.outline.count, bool))

    def boilerplate_among(self, asked: Array) -> Array:
        """Those in elements that call themselves menus and the like, and are mostly links or were turned down."""
        outline, kept, sizes = self.outline, self.kept_sizes(), self.element_sizes
        is_links = outline.totals(self.page.link_shares * self.sizes) > 0.7 * sizes
        refused = (is_links | (kept < 0.5 * sizes)) & (kept < 0.5 * kept[0])
        refused &= (outline.totals(asked) > 0) & outline.holds_whole_blocks()
        boilerplate, settled = self._demoted.copy(), 0
        for index in places(refused):
            if outline.starts[index] < settled:
                continue
            if markup.is_boilerplate(outline.elements[index]) or (is_links[index] and outline.tags[index] == "header"):
                boilerplate[self.blocks(index)], settled = True, outline.stops[index]
        return boilerplate & asked

    def demote(self, blocks: Array | slice) -> None:
        """Count blocks as boilerplate. They are still chosen if the page has nothing better."""
        self._demoted[blocks] = True
        self.probabilities[blocks] *= 0.01
