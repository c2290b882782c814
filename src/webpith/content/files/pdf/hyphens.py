"""Whether a hyphen at a line's end only splits a word, or belongs to it.

The file itself is asked first: it may spell the word whole elsewhere. Then a list of common words, and last whether
the file splits words at all, as most browsers and word processors do not.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from webpith.content.passages.words import is_common_word

from .model import PrintedPage

CONJUNCTIONS = ("and", "or", "und", "oder")
"""After these the hyphen stands for a part left out, as in "pre- and post-flight"."""

_SPLIT_WORD = re.compile(r"(?<![^\W\d_])([^\W\d_]++)[-‐]\n([^\W\d_]+)")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_PLAIN_START = re.compile(r"(?:.*[—–])?[(\[“‘\"']*(?:[^\W\d_]+[/’'])?([^\W\d_]{2,})")
_PLAIN_END = re.compile(r"([^\W\d_]{2,})(?![^\W\d_]|[_=@\d]|\.\w)")


class Vocabulary:
    """The words of one file."""

    def __init__(self, pages: Iterable[str]) -> None:
        self._words: set[str] = set()
        splits: set[tuple[str, str]] = set()
        for text in map(str.lower, pages):
            splits.update(_SPLIT_WORD.findall(text))
            self._words.update(_WORD.findall(_SPLIT_WORD.sub(" ", text)))
        self._words.update([part for word in self._words if "-" in word for part in word.split("-")])
        certain = sum(self._is_word(start + end) and not self._may_be_compound(start, end) for start, end in splits)
        self._splits_words = certain > len(splits) / 6

    def is_split_word(self, before: str, after: str) -> bool:
        """`before` is the line's last word without its hyphen, and `after` the next line's first."""
        first, second = _PLAIN_START.fullmatch(before), _PLAIN_END.match(after)
        if not (first and second):  # a flag, an address, a number or a name of several parts
            parts = _SPLIT_WORD.search(f"{before}-\n{after}".lower())
            return parts is not None and "/" not in before and self._is_spelled_whole(parts[1], parts[2])
        start, end = first[1].lower(), second[1].lower()
        if f"{start}-{end}" in self._words:
            return False
        if start + end in self._words:
            return True
        if second[1][0].isupper() and not first[1].isupper():
            return False
        if is_common_word(start + end):
            return self._splits_words or not self._may_be_compound(start, end)
        # In doubt the hyphen stays: a word with one too many is still understood, a name without its own is wrong.
        return self._splits_words and not self._may_be_compound(start, end)

    def is_split_name(self, before: str, after: str) -> bool:
        """In code a hyphen mostly belongs, so the file must have the name whole, and nowhere with the hyphen."""
        if not (parts := _SPLIT_WORD.search(f"{before}-\n{after}".lower())):
            return False
        start, end = parts.groups()
        are_words = len(start) > 2 and self._is_word(start) and self._is_word(end)
        return (
            self._splits_words and start + end in self._words and f"{start}-{end}" not in self._words and not are_words
        )

    def _may_be_compound(self, start: str, end: str) -> bool:
        return len(start) > 2 and self._is_word(start) and (len(end) > 5 or (end != "ing" and self._is_word(end)))

    def _is_spelled_whole(self, start: str, end: str) -> bool:
        return start + end in self._words and not self._may_be_compound(start, end)

    def _is_word(self, word: str) -> bool:
        return word in self._words or is_common_word(word)


def ends_in_hyphen(word: str) -> bool:
    return word.endswith(("-", "‐")) and bool(word.strip("-‐"))


def join_across_pages(pages: list[PrintedPage], vocabulary: Vocabulary, body_size: float) -> None:
    """A word that a page's end splits is put whole on the page where it begins."""
    for page, following in pairwise(pages):
        # Footnotes and captions may lie between its parts, but are of another size.
        last = next((span for span in reversed(page.spans) if span.size == body_size), None)
        first = next((span for span in following.spans if span.size == body_size), None)
        if not (last and first and last.font is first.font) or last.font.fixed_width:
            continue
        before, (after, _, rest) = last.text.rpartition(" ")[2], first.text.partition(" ")
        if ends_in_hyphen(before) and after[:1].islower() and after not in CONJUNCTIONS:
            last.text = (last.text[:-1] if vocabulary.is_split_word(before[:-1], after) else last.text) + after
            first.text = rest
            following.spans = [span for span in following.spans if span.text]
