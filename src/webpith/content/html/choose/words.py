"""Many strings cut into hashed words at once, in any script, with no loop over characters or words."""

import numpy as np

from .arrays import Array, integers

HASH_BITS = 20

# Kinds of character. Those from DIGIT on make words; an ideograph, as any sign of a script without spaces, is one.
SPACE, OTHER, STOP, QUESTION, COMMA, COLON, QUOTE, BRACKET, DIVIDER, MONEY, RIGHTS, ELLIPSIS = range(12)
DIGIT, LOWER, UPPER, IDEOGRAPH = range(12, 16)
KINDS = 16
_MARKS = {
    SPACE: " \t\n\r\f\xa0\u2009\u200b\u202f\u3000",
    STOP: ".!。！।۔",
    QUESTION: "?？؟",
    COMMA: ",;，、；،",
    COLON: ":：",
    QUOTE: "\"'“”„‘’「」",
    BRACKET: "()[]{}（）【】",
    DIVIDER: "|/•·»«›‹<>→←",
    MONEY: "$€£¥₹%",
    RIGHTS: "©@#",
    ELLIPSIS: "…",
}
_CASED_END = 0x530  # Latin, Greek and Cyrillic
_SPARE_BITS = np.array([64, 48, 32, 16, 0], np.uint64)  # of 64, by the number of characters in them


def _tables() -> tuple[Array, Array]:
    kinds, folded = np.full(0x10000, LOWER, np.uint8), np.arange(0x10000, dtype="<u2")
    cased = [chr(code) for code in range(_CASED_END)]
    kinds[:_CASED_END] = [UPPER if c.isupper() else LOWER if c.isalpha() else OTHER for c in cased]
    folded[:_CASED_END] = [ord(c.lower()[0]) for c in cased]
    kinds[0x2000:0x3040] = kinds[0xE000:0xF900] = kinds[0xFE00:0xFE70] = kinds[0xFF00:] = OTHER
    kinds[0x3040:0xA000] = IDEOGRAPH
    kinds[ord("0") : ord("9") + 1], folded[ord("0") : ord("9") + 1] = DIGIT, ord("0")
    for kind, marks in _MARKS.items():
        kinds[[ord(mark) for mark in marks]] = kind
    return kinds, folded


_KIND_OF, _FOLDED = _tables()


def tokens(hashes: Array, salt: int) -> Array:
    """Hashes cut down to `HASH_BITS`. The salt keeps a word's uses apart: as text, as a class name."""
    mixed: Array = (hashes + salt) * 0x9E3779B1 >> (32 - HASH_BITS)
    return mixed.astype(np.intp)


class Words:
    """The words of some strings, without regard to case and with all digits alike.

    With `names`, the strings are class names: `postBody2` is `post` and `body`.
    """

    def __init__(self, strings: list[str], *, names: bool = False) -> None:
        codes = np.frombuffer(f" {' '.join(strings)}    ".encode("utf-32-le", "replace"), "<u4").astype(np.intp)
        self.kinds = kinds = _KIND_OF.take(codes, mode="clip")
        self.edges = (integers([0, *map(len, strings)]) + 1).cumsum()
        """Where each string starts in `kinds`, and where one more would."""
        in_word = kinds > DIGIT if names else kinds >= DIGIT
        may_join = (kinds[1:] != UPPER) | (kinds[:-1] != LOWER) if names else kinds[1:] != IDEOGRAPH
        apart = ~(in_word[1:] & in_word[:-1] & may_join)
        self.starts = starts = (in_word[1:] & apart).nonzero()[0] + 1
        stops = (in_word[:-1] & apart).nonzero()[0] + 1
        self.lengths = stops - starts
        self.firsts = starts.searchsorted(self.edges)
        """The number of each string's first word, and of the word after the last string."""
        folded = _FOLDED.take(codes, mode="clip")
        fours = np.ndarray(len(folded) - 3, "<u8", folded, strides=2)  # four characters at a time, as one number
        read = np.minimum(self.lengths, 4)
        ends = fours[np.array([starts, stops - read])] << _SPARE_BITS[read]
        self.heads, self.tails = ((ends ^ ends >> 32) * 0x9E3779B97F4A7C15 >> 32).astype(np.uint32)
        """Hashes of the first and of the last four characters of each word."""
        self.hashes = self.heads * 31 + self.tails + self.lengths.astype(np.uint32)
