"""The names in a page's markup, as tokens, and the blocks and groups that bear each name."""

from collections import defaultdict
from functools import lru_cache
from itertools import compress, count, repeat
from zlib import crc32

import numpy as np
from turbohtml import Element

from . import words as w
from .arrays import integers, places
from .outline import Outline
from .text_features import TextFeatures

_ATTRIBUTES = ("id", "role", "itemprop", "data-testid")
_HAS_ATTRIBUTE = ", ".join(f"[{attribute}]" for attribute in _ATTRIBUTES)


class Names:
    """A *name* is a kind with a spelling: a tag with its classes, `id` with its value, `href` with its first folder."""

    def __init__(self, outline: Outline, url: str, page_type: str, text: TextFeatures) -> None:
        # An element within one block speaks for the share of it that it holds.
        lengths = text.run_edges[outline.run_stops] - text.run_edges[outline.run_starts]
        is_group = outline.stops - outline.starts > 1
        is_group[0] = True
        weights = np.where(is_group, 1, lengths / text.block_lengths.take(outline.starts, mode="clip"))
        is_read = weights > 0.1
        read = is_read.tolist()

        classes = map(Element.attr, compress(outline.elements, read), repeat("class"))
        uses = list(zip(compress(outline.tags, read), classes, strict=True))
        styled = is_read.nonzero()[0]
        bearers = [0]
        uses.append((f"type={page_type}", url.partition("//")[2]))
        for index in places(outline.matching(_HAS_ATTRIBUTE) & outline.is_block & is_read):
            for attribute in _ATTRIBUTES:
                if value := outline.elements[index].attr(attribute):
                    uses.append((value if attribute == "role" else attribute, value))
                    bearers.append(index)
        is_link_read = is_read[outline.links]
        uses += [("href", _first_folder(target or "")) for target in compress(outline.targets, is_link_read.tolist())]
        users = np.concatenate([styled, bearers, outline.links[is_link_read]])

        numbers: dict[tuple[str, str | None], int] = defaultdict(count().__next__)
        self.use_names = integers(map(numbers.__getitem__, uses))
        self.use_places = np.where(is_group, outline.count + outline.group_of_element, outline.starts)[users]
        self.use_weights = weights[users]
        self.styles = np.zeros(len(read), int)
        """For each element, a number that is equal where tag and classes are."""
        self.styles[styled] = self.use_names[: len(styled)]
        spellings = [(spelling or "")[:120] for _, spelling in numbers]
        self.comment_bearers = users[np.array(["comment" in spelling for spelling in spellings])[self.use_names]]
        self._spell([kind for kind, _ in numbers], spellings)

    def _spell(self, kinds: list[str], spellings: list[str]) -> None:
        """A name's tokens are its kind, its words, and both ends of each long word, which may be a compound."""
        words, numbers = w.Words(spellings, names=True), np.arange(len(kinds))
        self.is_spelled = words.edges[1:] - words.edges[:-1] > 1
        names = numbers.repeat(words.firsts[1:] - words.firsts[:-1])
        is_word, is_long = words.lengths > 1, words.lengths > 3
        self.tokens = np.concatenate(
            [
                w.tokens(np.fromiter(map(_hash, kinds), np.uint32), 2),
                w.tokens(words.hashes[is_word], 3),
                w.tokens(words.heads[is_long], 4),
                w.tokens(words.tails[is_long], 5),
            ]
        )
        self.token_names = np.concatenate([numbers, names[is_word], names[is_long], names[is_long]])


@lru_cache(1024)
def _hash(kind: str) -> int:
    return crc32(kind.encode(errors="replace"))


def _first_folder(target: str) -> str:
    """Of a link: `author`, `products` or `tag` tells what it is."""
    parts = target.split("/", 4)
    return parts[3] if len(parts) > 3 and not parts[1] else parts[len(parts) > 1][:20]
