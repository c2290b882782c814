"""Code: lines in a fixed-width font, with the spaces that their positions stand for."""

import re
from statistics import median

from .inline import LEADER, LIST_MARK
from .model import Line
from .spans import is_spaced

_COMMENT = re.compile(r"(?:^| )(?:#+|//+|/\*+|--|;+|%+)(?: |$)")
_COMMENT_START = re.compile(r"(?:^| )(?:#+|//+|/\*+|;;+)$")
_MOST_SPACES = 200
_MOST_BLANK_LINES = 2


def listing_length(lines: list[Line], start: int, leading: float) -> int:
    """How many lines from lines[start] on are one listing. `leading` is the distance of lines of text, in ems."""
    first = lines[start]
    if not (_is_code(first) or _opens_listing(lines, start)):
        return 0
    end = start + 1
    while end < len(lines):
        line = lines[end]
        if line.baseline - lines[end - 1].baseline > (_MOST_BLANK_LINES + 2) * leading * line.size:
            break
        if not (_is_code(line) or _is_within_listing(lines, start, end, leading)):
            break
        end += 1
    return end - start if end - start > 1 or _stands_alone(lines, start, leading) else 0


def _is_code(line: Line) -> bool:
    """Wholly in fixed width, but for a line number, a comment or a sign that the font lacks."""
    spans = line.spans[1:] if line.spans[0].text.isdigit() and len(line.spans) > 1 else line.spans
    is_list_item = not spans[0].font.fixed_width and LIST_MARK.match(spans[0].text + " ")
    if is_list_item or not any(span.font.fixed_width for span in spans):
        return False
    for index, span in enumerate(spans):
        if not span.font.fixed_width and (len(span.text) > 1 or span.text.isascii()):
            return index > 0 and bool(_COMMENT_START.search(spans[index - 1].text) or span.text.startswith("# "))
    return True


def _is_mostly_code(line: Line) -> bool:
    """Placeholders and comments may be set in another font."""
    upright = sum(len(span.text) for span in line.spans if not (span.font.fixed_width or span.font.italic))
    return any(span.font.fixed_width for span in line.spans) and upright <= 3 and not LIST_MARK.match(line.text)


def _opens_listing(lines: list[Line], start: int) -> bool:
    line, following = lines[start], lines[start + 1 : start + 2]
    is_close = bool(following) and following[0].baseline - line.baseline < 1.5 * line.size
    return is_close and line.spans[0].font.fixed_width and _is_mostly_code(line) and _is_code(following[0])


def _is_within_listing(lines: list[Line], start: int, index: int, leading: float) -> bool:
    line, above = lines[index], lines[index - 1]
    if (number := above.spans[0].text).isdecimal() and line.text == str(int(number[-9:]) + 1):
        return True  # an empty line of a numbered listing
    if line.left < min(lines[start].left, above.left) - 1 or LEADER.search(line.text):
        return False
    is_close = line.baseline - above.baseline < 1.15 * leading * line.size
    has_comment = line.spans[0].font.fixed_width and _COMMENT.search(line.text)
    return is_close and bool(_is_mostly_code(line) or has_comment)


def _stands_alone(lines: list[Line], index: int, leading: float) -> bool:
    """Whether a single line is displayed code, and neither the end of a sentence nor a term that is then explained."""
    line = lines[index]
    if index + 1 < len(lines):
        below = lines[index + 1]
        if below.left > line.left + line.size and below.baseline - line.baseline < 1.5 * leading * line.size:
            return False
    if not index:
        return True
    above = lines[index - 1]
    return line.baseline - above.baseline > 1.15 * leading * line.size or line.left > above.left + line.size


def listing_text(lines: list[Line], margin: float) -> str:
    """`margin` is the x of a line that is not indented."""
    spans = [span for line in lines for span in line.spans if span.font.fixed_width]
    longest = max(len(span.text) for span in spans)
    pitch = median((span.right - span.left) / len(span.text) for span in spans if 2 * len(span.text) >= longest) or 1
    gaps = [lines[index].baseline - lines[index - 1].baseline for index in range(1, len(lines))]
    step = min(max(min(gaps, default=0), lines[0].size), 1.7 * lines[0].size)
    rows = [_row(lines[0], margin, pitch)]
    for line, gap in zip(lines[1:], gaps, strict=True):
        rows += [""] * min(int(gap / step - 0.6), _MOST_BLANK_LINES) + [_row(line, margin, pitch)]
    return "\n".join(rows)


def _row(line: Line, margin: float, pitch: float) -> str:
    indent = (line.left - margin) / pitch
    row = " " * min(int(indent + 0.6), _MOST_SPACES) + line.spans[0].text
    for index, span in enumerate(line.spans[1:]):
        before = line.spans[index]
        spaces = round((span.left - before.right) / pitch)
        if not (before.font.fixed_width and span.font.fixed_width):
            spaces = max(spaces, int(is_spaced(before, span)))
        row += " " * min(spaces, _MOST_SPACES) + span.text
    return row
