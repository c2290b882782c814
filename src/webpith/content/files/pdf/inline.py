"""The lines of a paragraph, heading or cell to one piece of markdown."""

import re
from itertools import groupby

from msgspec import Struct

from webpith.content.markdown.escape import BOLD, BREAK, HELD, ITALIC, LINK, code_span, destination, link_text
from webpith.content.markdown.escape import paragraph as escaped
from webpith.content.markdown.typography import Script, with_script

from .bidi import RIGHT_TO_LEFT, in_reading_order, reads_right_to_left
from .hyphens import CONJUNCTIONS, Vocabulary, ends_in_hyphen
from .model import Line, TextSpan
from .spans import is_spaced

BULLETS = frozenset("•◦▪▫■●○‣⁃∙►▸➢")
LIST_MARK = re.compile(
    rf"(?:(?P<bullet>[{''.join(BULLETS)}·–*-])|(?P<number>\d{{1,3}}[.)])|\(?[a-z]\)|\[[\dx ]{{1,3}}\]|[☐☑☒]) "
)
LEADER = re.compile(r"(?:[.·] ?){5,}|(?: \.){2,4} (?=\d+$)")
"""The dots between an entry of a table of contents and its page number."""

_UNSPACED_SCRIPT = re.compile("[\u0e00-\u0eff\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]{2}")
_OPEN_ADDRESS = re.compile(r"(?:://\S*[/_=?&#.]|https?:/{0,2})$")
_REST_OF_ADDRESS = re.compile(r"[\w~%-]*(?:/|[.=]\w)|(?:org|com|net|html?)\b")
_EXPONENT = re.compile(r"[+−–-]?\d+|[−–-]")


class _Phrase(Struct, gc=False):
    text: str
    style: str = ""
    """HELD for code, BOLD, ITALIC or nothing."""
    link: str = ""
    space: str = ""
    """What stands before it."""


def markdown(lines: list[Line], vocabulary: Vocabulary, *, right: float | None = None, plain: bool = False) -> str:
    """A line that ends well short of `right` keeps its break. `plain` is for a heading, which is emphasised already."""
    right_to_left = reads_right_to_left(line.text for line in lines)
    runs: list[_Phrase] = []
    for index, line in enumerate(lines):
        more = _runs(line, right_to_left, plain)
        if runs:
            is_short = right is not None and not right_to_left and ends_short(lines[index - 1], line, right)
            more[0].space = _line_joint(runs, more[0], vocabulary, is_short)
        runs += more
    held: list[str] = []
    text = "".join(_linked(list(group), link, held) for link, group in groupby(_merged(runs), lambda run: run.link))
    return escaped(LEADER.sub("… ", text), held, " " if right is None else "\n")


def ends_short(line: Line, following: Line, right: float) -> bool:
    """Whether the line was ended on purpose: the next one's first word would easily have fitted."""
    first = following.spans[0]
    word = (first.right - first.left) * len(first.text.partition(" ")[0]) / len(first.text)
    return line.right + word + 0.15 * (right - line.left) < right or bool(LEADER.search(line.text))


def _runs(line: Line, right_to_left: bool, plain: bool) -> list[_Phrase]:
    runs: list[_Phrase] = []
    before: TextSpan | None = None
    for script, group in groupby(range(len(line.spans)), lambda index: _script(line, index)):
        start = len(runs)
        for index in group:
            span = line.spans[index]
            font = span.font
            style = "" if plain else HELD if font.fixed_width else BOLD if font.bold else ITALIC if font.italic else ""
            runs.append(_Phrase(span.text, style, span.link, " " if before and is_spaced(before, span) else ""))
            before = span
        if script:
            text = "".join(run.space + run.text for run in runs[start:]).lstrip()
            base = runs[start - 1].text if start else ""
            touching = "".join(after.text for after in line.spans[index + 1 : index + 2] if not is_spaced(span, after))
            runs[start:] = [_Phrase(with_script(text, script, base, touching), space=runs[start].space)]
    if right_to_left or (not line.text.isascii() and RIGHT_TO_LEFT.search(line.text)):
        return [_Phrase(in_reading_order("".join(run.space + run.text for run in runs), right_to_left))]
    return runs


def _script(line: Line, index: int) -> Script:
    """Smaller type off the baseline is raised or lowered. In the line's own size, only a number is."""
    span, before = line.spans[index], line.spans[max(index - 3, 0) : index]
    rise = (line.baseline - span.baseline) / line.size
    if -0.08 < rise < 0.18 or len(span.text) > 20:
        return ""
    is_small = span.size < 0.92 * line.size
    touches = any(-0.2 < (span.left - other.right) / line.size < (0.4 if is_small else 0.15) for other in before)
    is_attached = touches and (is_small or (abs(rise) >= 0.18 and _EXPONENT.fullmatch(span.text)))
    if rise > 0:
        return "^" if is_attached or (is_small and not before) else ""
    return "_" if is_attached else ""


def _line_joint(runs: list[_Phrase], following: _Phrase, vocabulary: Vocabulary, is_short: bool) -> str:
    """What stands for a line break. The hyphen of a split word is taken off the last run."""
    last = runs[-1]
    word = "".join(run.space + run.text for run in runs[-4:]).rsplit(None, 1)[-1:]
    ending = word[0] if word else ""
    if ends_in_hyphen(ending) and following.text[0].isalnum():
        start = following.text.partition(" ")[0]
        if start in CONJUNCTIONS:
            return " "
        is_split = vocabulary.is_split_name if last.style == HELD else vocabulary.is_split_word
        if is_split(ending[:-1], start):
            last.text = last.text[:-1]
        return ""
    is_one_address = bool(last.link) and last.link == following.link and ending + following.text[:3] in last.link
    is_rest = last.style == following.style == HELD or _REST_OF_ADDRESS.match(following.text)
    if is_one_address or (is_rest and _OPEN_ADDRESS.search(ending) and "://" not in following.text):
        return ""
    if is_short:
        return BREAK
    return "" if _UNSPACED_SCRIPT.fullmatch(last.text[-1] + following.text[0]) else " "


def _merged(runs: list[_Phrase]) -> list[_Phrase]:
    """Neighbours of one style as one run. Emphasis within a word, or of a lone letter, is dropped."""
    merged: list[_Phrase] = []
    for run in runs:
        if merged and (merged[-1].style, merged[-1].link) == (run.style, run.link) and run.space != BREAK:
            merged[-1].text += run.space + run.text
        else:
            merged.append(run)
    for index, run in enumerate(merged):
        if run.style in (BOLD, ITALIC):
            before = run.space or (merged[index - 1].text[-1:] if index else "")
            after = "".join((other.space or other.text)[:1] for other in merged[index + 1 : index + 2])
            if before.isalnum() or after.isalnum() or sum(map(str.isalnum, run.text)) < 2:
                run.style = ""
    return merged


def _linked(runs: list[_Phrase], link: str, held: list[str]) -> str:
    words = "".join(run.space + run.text for run in runs).strip()
    text = ""
    for run in runs:
        if run.style == HELD:
            held.append(code_span(run.text))
            text += run.space + HELD
        else:
            text += run.space + run.style + run.text + run.style
    if not link or words.strip("<>().,") in (link, link.rstrip("/"), link.removeprefix("mailto:")):
        return text
    held.append(f"]({destination(link)})")
    space = runs[0].space
    return space + LINK + link_text(text[len(space) :]) + HELD
