"""The features of a block that its words give."""

from itertools import pairwise

import numpy as np

from . import words as w
from .arrays import Array, copies_of
from .outline import Outline

_BEGINNINGS = np.array([w.LOWER, w.DIGIT, w.QUOTE])[:, None]
_ENDINGS = np.array([w.STOP, w.QUESTION, w.COLON, w.ELLIPSIS, w.DIGIT, w.LOWER, w.DIVIDER])[:, None]
_WORDS_READ = 24  # of each block


class TextFeatures:
    """What the words of each block say. Of the features, `counts` are unbounded and `shares` are small."""

    def __init__(self, outline: Outline, about: list[str]) -> None:
        """`about` is the page's title, path and summary."""
        words = w.Words([*outline.sampled_texts(), *(text[:400] for text in about)])
        firsts, about_firsts = words.firsts[outline.block_edges], words.firsts[-len(about) - 1 :].tolist()
        self.run_edges = words.edges[: -len(about)]
        self._word_counts = firsts[1:] - firsts[:-1]
        self._divisors = np.maximum(self._word_counts, 1)
        self._blocks = blocks = np.arange(outline.count).repeat(self._word_counts)
        """The block of each word."""
        total, tokens = len(blocks), w.tokens(words.hashes, 0)
        self.counts = [outline.block_edges[1:] - outline.block_edges[:-1]]
        self.shares = [self._mean(words.kinds[words.starts[:total]] == w.UPPER)]
        self._read_characters(words.kinds, words.edges[outline.block_edges])
        # Tables of 65,536 slots stand in for sets of words: a rare collision does no harm.
        slots = tokens & 0xFFFF
        self._compare_with_about(slots[:total], [slots[start:stop] for start, stop in pairwise(about_firsts)])
        self._compare_with_prose(slots[:total] >> 2, words.lengths[:total] > 4)
        self._find_repeats(words.hashes[:total])
        read, worded = (np.arange(total) - firsts[blocks] < _WORDS_READ).nonzero()[0], self._word_counts.nonzero()[0]
        self.tokens = np.concatenate([tokens[read], w.tokens(words.hashes[firsts[worded]], 1)])
        self.token_blocks = np.concatenate([blocks[read], worded])

    def _mean(self, values: Array) -> Array:
        """The mean over each block of a value for each word."""
        means: Array = np.bincount(self._blocks, values, len(self._divisors)) / self._divisors
        return means

    def _read_characters(self, kinds: Array, edges: Array) -> None:
        self.block_lengths = lengths = edges[1:] - edges[:-1]
        cells = (np.arange(len(lengths)) * w.KINDS).repeat(lengths) + kinds[1 : edges[-1]]
        counts = np.bincount(cells, minlength=len(lengths) * w.KINDS).reshape(-1, w.KINDS).T
        self.sizes = (counts[w.LOWER] + counts[w.UPPER]) / 5 + counts[w.DIGIT] / 3 + counts[w.IDEOGRAPH] / 2
        self.prices = np.count_nonzero(counts[w.MONEY] * (self.sizes < 8))
        last = kinds[edges[1:] - 2]
        self.counts.append(self.sizes)
        self.shares += [
            np.minimum(self.sizes / 60, 1),
            *np.sqrt(counts[w.OTHER : w.IDEOGRAPH] / lengths),
            *(kinds[edges[:-1]] == _BEGINNINGS),
            *(last == _ENDINGS),
            (last == w.STOP) & (kinds[edges[1:] - 3] == w.STOP),
        ]

    def _compare_with_about(self, slots: Array, about: list[Array]) -> None:
        table, counts = np.zeros(0x10000, np.uint8), self._word_counts
        for bit, part in enumerate(about):
            table[part] |= 1 << bit
        bits = table[slots]
        in_title, in_path, in_summary = (self._mean(bits >> bit & 1) for bit in range(len(about)))
        self.title_match = in_title * np.minimum(in_title * counts / max(len(about[0]), 1), 1)
        self.shares += [in_title, in_path, in_summary, in_summary * np.minimum(counts / 15, 1), self.title_match]

    def _compare_with_prose(self, slots: Array, is_long: Array) -> None:
        """Long words that the page's prose uses elsewhere show its subject, and its commonest words its language."""
        is_prose = (self.sizes > 15)[self._blocks]
        uses = np.bincount(slots[is_prose], minlength=0x4000)[slots] - is_prose
        long_uses = uses * is_long
        self.shares += [
            self._mean(long_uses > 0) / (self._mean(is_long) + 0.05),
            self._mean(np.minimum(long_uses, 8)) / 3,
            self._mean(uses * 100 > np.count_nonzero(is_prose) + 100),
        ]

    def _find_repeats(self, hashes: Array) -> None:
        """Of phrases of four words, and of whole blocks."""
        pairs = hashes[:-1] * 0x2F0B4C47 + hashes[1:]
        phrases = np.zeros(len(hashes), np.uint32)
        phrases[1:-2] = pairs[:-2] * 0x6C8E9CF5 + pairs[2:]
        is_earlier, is_later = _seen_before(phrases), _seen_before(phrases[::-1])[::-1]
        self.repeated = self._mean(is_earlier)
        blocks = np.bincount(self._blocks, hashes, len(self.sizes)).astype(np.int64)
        order, copies = blocks.argsort(kind="stable"), copies_of(blocks)
        self.is_repeat = order[blocks[order].searchsorted(blocks)] < np.arange(len(blocks))
        self.counts.append(copies - 1)
        self.shares += [self.repeated, self._mean(is_earlier | is_later), _seen_before(blocks), copies == 2]


def _seen_before(hashes: Array) -> Array:
    """Whether each hash has occurred before. Faster than sorting; it misses a few, where two share a slot."""
    size = 4 << len(hashes).bit_length()
    slots, places = (hashes & size - 1).astype(np.intp), np.arange(len(hashes))
    table = np.empty(size, np.intp)
    table[slots[::-1]] = places[::-1]
    firsts = table.take(slots)
    seen: Array = (firsts < places) & (hashes.take(firsts) == hashes)
    return seen
