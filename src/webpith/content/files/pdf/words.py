"""A page's words, each with its place and font, from PDFium's characters.

Calls into PDFium are most of the cost, so only the two ends of a word are measured.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from ctypes import CFUNCTYPE, addressof, c_double, c_int, c_ushort, c_void_p, cast
from itertools import groupby, repeat
from typing import Any

import pypdfium2.raw as pdfium

from webpith.content.markdown.typography import SCRIPT_DIGITS
from webpith.content.strings import without_surrogates

from .bidi import RIGHT_TO_LEFT
from .fonts import Fonts
from .model import Font, TextSpan, turned, turned_box

DIAGONAL = 4
"""In place of a number of quarter turns, for text at any other angle, such as a watermark."""

# With plain integers for pointers, the calls made for every word are several times quicker than their usual bindings.
_object_at = cast(pdfium.FPDFText_GetTextObject, CFUNCTYPE(c_void_p, c_void_p, c_int))
_origin_at = cast(pdfium.FPDFText_GetCharOrigin, CFUNCTYPE(c_int, c_void_p, c_int, c_void_p, c_void_p))
_box_at = cast(pdfium.FPDFText_GetLooseCharBox, CFUNCTYPE(c_int, c_void_p, c_int, c_void_p))
_font_of = cast(pdfium.FPDFTextObj_GetFont, CFUNCTYPE(c_void_p, c_void_p))

_WORD = re.compile(r"[^ \r\n\t\xa0]+")
_WORD_OR_SIGN = re.compile(r"[0-9A-Za-z]+|[^ \r\n\t\xa0]")
_LAST_DIGIT = re.compile(r"[0-9](?=[^0-9]*+$)")
_LONGEST_SPACED_STRING = 4
_UNUSUAL = re.compile(r"[\0-\x1f\x7f-\x9f\xad\ud800-\uf8ff\ufb00-\ufb06\ufffe\uffff]")
_NO_CHARACTER = re.compile(r"[\0-\x1f\x7f-\x9f\uffff]")
_SPELLED = str.maketrans(
    dict.fromkeys("\x02\ufffe\xad", "-")  # PDFium's two signs for a hyphen that ends a line, and the soft hyphen
    | {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "ﬅ": "st", "ﬆ": "st"}
    # The private-use codes under which Symbol and Wingdings keep their bullets and ticks.
    | {"\uf0b7": "•", "\uf0a7": "▪", "\uf0fc": "✓", "\uf0fb": "✗", "\uf0fe": "☑", "\uf0fd": "☒", "\uf0a8": "☐"}
)


class WordReader:
    """Reads one of PDFium's text pages, in which each character has an index and belongs to a text object."""

    def __init__(self, text_page: Any, fonts: Fonts) -> None:
        self._page, self._address = text_page, cast(text_page, c_void_p).value
        self._fonts = fonts
        self._fonts_by_address: dict[int, Font] = {}

    def read(self) -> dict[int, list[TextSpan]]:
        """The words in the order of drawing, by the quarter turns of their direction."""
        text, address = self._text(), self._address
        words: defaultdict[int, list[TextSpan]] = defaultdict(list)
        x, y, box = c_double(), c_double(), pdfium.FS_RECTF()
        into_x, into_y, into_box = addressof(x), addressof(y), addressof(box)
        current = None
        for start, end, text_object in self._pieces(text):
            if text_object != current:
                current = text_object
                font, size, turns = self._style(start, text_object)
            _origin_at(address, start, into_x, into_y)
            _box_at(address, end - 1, into_box)
            left, baseline = turned(x.value, y.value, turns % DIAGONAL)
            right = turned_box(box.left, box.bottom, box.right, box.top, turns % DIAGONAL).right if turns else box.right
            word = text[start:end]
            # A Type 3 font may be scaled by its own matrix, which PDFium does not show.
            own_size = size if size * 4 * len(word) > right - left else 2 * (right - left) / len(word)
            if font.draws_lines or not (own_size > 0 and math.isfinite(left + right + baseline + own_size)):
                continue
            if not (word.isascii() and word.isalpha()):
                word = _spelled(word if turns else self._with_shifted_digits(word, start, y.value, own_size))
            follows_space = text[start - 1] in " \t\xa0"
            words[turns].append(TextSpan(word, left, max(left, right), baseline, own_size, font, start, follows_space))
        return words

    def _text(self) -> str:
        """One character for each index."""
        count = pdfium.FPDFText_CountChars(self._page)
        buffer = (c_ushort * (count + 1))()
        pdfium.FPDFText_GetText(self._page, 0, count, buffer)
        text = bytes(buffer).decode("utf-16-le", "replace").partition("\0")[0]
        if len(text) == count:
            return text
        # The text as a whole leaves out control characters, so that the indices no longer fit.
        codes = map(pdfium.FPDFText_GetUnicode, repeat(self._page), range(count))
        return "".join([chr(code) if code < 0x110000 else "\0" for code in codes])

    def _pieces(self, text: str) -> Iterator[tuple[int, int, int]]:
        """Each word, cut where its text object changes, and with it perhaps the font or the line."""
        # PDFium reorders right-to-left text only in part, so there each sign is placed on its own.
        pattern = _WORD_OR_SIGN if RIGHT_TO_LEFT.search(text) else _WORD
        address, current = self._address, -1
        for word in pattern.finditer(text):
            start, end = word.span()
            if (last := _object_at(address, end - 1)) == current:
                yield start, end, current
                continue
            is_whole = last == _object_at(address, start)
            objects = repeat(last, end - start) if is_whole else map(_object_at, repeat(address), range(start, end))
            for text_object, run in groupby(objects):
                stop = start + len(list(run))
                if text_object:
                    step = 1 if self._is_spaced_string(start, stop) else stop - start
                    yield from ((index, index + step, text_object) for index in range(start, stop, step))
                    current = text_object
                start = stop

    def _is_spaced_string(self, start: int, end: int) -> bool:
        """Distillers set the letters around a space, or cells of one digit, as one string with wide spacing."""
        if not 1 < end - start <= _LONGEST_SPACED_STRING:
            return False
        first, second = pdfium.FS_RECTF(), pdfium.FS_RECTF()
        _box_at(self._address, start, addressof(first))
        _box_at(self._address, start + 1, addressof(second))
        return bool(second.left - first.right > 0.12 * (first.top - first.bottom))

    def _style(self, index: int, text_object: int) -> tuple[Font, float, int]:
        """The font, size and direction of a text object."""
        if (address := _font_of(text_object)) not in self._fonts_by_address:
            self._fonts_by_address[address] = self._fonts.of(cast(address, pdfium.FPDF_FONT))
        matrix = pdfium.FS_MATRIX()
        pdfium.FPDFText_GetMatrix(self._page, index, matrix)
        size = pdfium.FPDFText_GetFontSize(self._page, index)
        angle = math.atan2(matrix.b, matrix.a) / (math.pi / 2) + (2 if size < 0 else 0)
        turns = round(angle) % 4 if math.isfinite(angle) and abs(angle - round(angle)) < 0.1 else DIAGONAL
        return self._fonts_by_address[address], round(abs(size) * math.hypot(matrix.c, matrix.d), 2), turns

    def _with_shifted_digits(self, word: str, start: int, baseline: float, size: float) -> str:
        """A font's own raised and lowered digits stand on the baseline and read as plain ones. Only their ink tells."""
        if not (digit := _LAST_DIGIT.search(word)):
            return word
        left, right, bottom, top = c_double(), c_double(), c_double(), c_double()

        def as_printed(index: int) -> str:
            pdfium.FPDFText_GetCharBox(self._page, start + index, left, right, bottom, top)
            low, high = (bottom.value - baseline) / size, (top.value - baseline) / size
            if low > (0.2 if word[index].isdigit() else 0.42):
                return word[index].translate(SCRIPT_DIGITS["^"])
            return word[index].translate(SCRIPT_DIGITS["_"]) if low < -0.05 and 0.1 < high < 0.36 else word[index]

        return word if as_printed(digit.start()) == digit[0] else "".join(map(as_printed, range(len(word))))


def _spelled(word: str) -> str:
    if not _UNUSUAL.search(word):
        return word
    return without_surrogates(_NO_CHARACTER.sub("\ufffd", word.translate(_SPELLED)))
