"""Is a quotation in a page, and if not quite, what does the page say? Pure.

A quotation is cut at its ellipses into runs of tokens, which must stand in the page in that order. Such a fit is exact
unless one of its cuts changes the sense: see `compounds` and `denials`. Words that the page strikes out are not in it.
"""

import re
from collections import Counter
from difflib import SequenceMatcher
from functools import cached_property
from html import unescape
from itertools import pairwise

from msgspec import Struct

from webpith.content.markdown.code import split_code, split_fences
from webpith.content.markdown.text import plain_text

from .compounds import respaces_compound, splits_compound
from .denials import holds_denial, is_denied_from_after, is_denied_from_before
from .sentences import LIST_MARKER, whole_sentences
from .tokens import Tokens, count_words

MAX_OMISSION = 400
"""Words and marks that one ellipsis may stand for."""
ELLIPSIS = re.compile(r"[\[(] ?(?:\.\.\.|…|\. \. \.) ?[\])]|\.{3,4}|…+|\. \. \.(?: \.)?")

_ALMOST = 0.99
_UNLIKE = 0.5  # up to here a place is not worth showing, and its similarity is given as 0
_MOST_FITS = 100
_NOTE_MARKS = re.compile(r"\[\^[\w-]+\]|(?<=[.,;:\]\s])\[\d{1,3}\]")  # not the index in argv[1]
_EDGE_PUNCTUATION = re.compile(r"^[\s,;:]+|^\.(?:\s|\Z)|(?:[,;:。]|(?<!\s)\.){1,3}\Z")  # not the dot of `rm -r .`
_MARKUP = re.compile(r"[\[\]*_`<>|#/\\]")
_STRIKE = "\ue001"  # stands for `~~`, which `plain_text` would remove
_STRIKE_MARKUP = re.compile(r"(?<!\\)~~|(?<!\\)<(?:del|s|strike)>\s*| ?</(?:del|s|strike)>")
_DIFF_FENCE = re.compile(r"\s*(?:`{3,}|~{3,})diff\b")
_REMOVED_LINE = re.compile(r"^ *(-(?:.*\S)?)", re.M)
_STRUCK = re.compile(rf"{_STRIKE}(?=\S)((?:[^{_STRIKE}\n]|\n(?!\n))++)(?<=\S){_STRIKE}")


class Match(Struct):
    similarity: float
    """1 only if the quotation is exact."""
    wording: str = ""
    """The page's whole sentences at that place."""


class PageText:
    """A page, ready to have quotations looked up in it."""

    def __init__(self, markdown: str) -> None:
        self._markdown = markdown
        self._marked = _mark_strikes(markdown)
        self._with_struck = plain_text(self._marked)
        self._plain = Tokens(_without_struck(self._with_struck))

    @cached_property
    def _without_marks(self) -> Tokens:
        """Quotations leave out footnote marks and list bullets."""
        return Tokens(re.sub(rf"(?m)^{LIST_MARKER}", "\n", _NOTE_MARKS.sub("", self._plain.text)))

    @cached_property
    def _with_markup(self) -> Tokens:
        return Tokens(_without_struck(self._marked))

    @cached_property
    def _diffs(self) -> Tokens:
        """With their removed lines, for a quotation that shows the signs."""
        return Tokens("\n".join(part for part, _ in split_fences(self._markdown) if _DIFF_FENCE.match(part)))

    @cached_property
    def _as_shown(self) -> Tokens:
        """With the struck words, to show a writer where a quotation of them came from."""
        return Tokens(self._with_struck.replace(_STRIKE, "~~")) if _STRIKE in self._with_struck else self._plain

    def match(self, quotation: str) -> Match:
        """Try the plain text first. A fit there is final, even one that changes the sense."""
        marked = _mark_strikes(quotation)
        if all(plain_text(struck[0]) in self._with_struck for struck in _STRUCK.finditer(marked)):
            quotation = _without_struck(marked)
        plain = plain_text(quotation.replace("~~", "\\~\\~"))
        with_notes = re.sub(r"\[(\d{1,3})\]", r"[^\1]", plain)  # footnote marks, as copied from a browser
        forms = dict.fromkeys((plain, quotation, unescape(quotation.replace("`", "")), with_notes))
        readings = [_runs(form) for form in forms]
        if len(readings[0]) > 1:  # the dots may be the page's own, as in `main...topic`
            readings.append([Tokens(_EDGE_PUNCTUATION.sub("", plain.rstrip()))])
        if fit := _best_fit(self._plain, readings):
            return fit
        nearest = _nearest_of_runs(self._as_shown, readings[0])
        if nearest.similarity and (fit := _best_fit(self._without_marks, readings)):
            return fit
        if _MARKUP.search(quotation) and (fit := _best_fit(self._with_markup, readings)):
            return fit
        if quotation.startswith(("-", "+", "@@")) and (fit := _best_fit(self._diffs, readings)):
            return fit
        return nearest


def match_all(markdown: str, quotations: list[str]) -> list[Match]:
    page = PageText(markdown)
    return [page.match(quotation) for quotation in quotations]


def _mark_strikes(markdown: str) -> str:
    if not any(sign in markdown for sign in ("`diff", "~~", "</del>", "</s>", "</strike>")):
        return markdown
    pieces = []
    for part, is_block in split_fences(markdown):
        if is_block:
            pieces.append(_REMOVED_LINE.sub(rf"{_STRIKE}\1{_STRIKE}", part) if _DIFF_FENCE.match(part) else part)
        else:
            pieces += [piece if is_code else _STRIKE_MARKUP.sub(_STRIKE, piece) for piece, is_code in split_code(part)]
    return "".join(pieces)


def _without_struck(marked: str) -> str:
    return _STRUCK.sub("", marked).replace(_STRIKE, "~~")


def _runs(quotation: str) -> list[Tokens]:
    """The tokens between ellipses. Punctuation at a cut belongs to the writer's sentence, not the source's."""
    pieces = ELLIPSIS.split(re.sub(r"^\[(\w)\]|\s*\[sic\]", r"\1", quotation))
    runs = (Tokens(_EDGE_PUNCTUATION.sub("", piece.rstrip())) for piece in pieces)
    return [run for run in runs if run.tokens]


def _best_fit(page: Tokens, readings: list[list[Tokens]]) -> Match | None:
    fits = (_fit(page, runs) for runs in readings if runs)
    return max(filter(None, fits), key=lambda fit: fit.similarity, default=None)


def _fit(page: Tokens, runs: list[Tokens]) -> Match | None:
    """Only the tightest fits count: an ellipsis for a "not" must not pass by reaching a repeat further on."""
    fits = []
    for first in page.find(runs[0].tokens):
        places = [(first, first + len(runs[0].tokens))]
        for run in runs[1:]:
            end = places[-1][1]
            if (start := next(page.find(run.tokens, end, end + MAX_OMISSION), None)) is None:
                break
            places.append((start, start + len(run.tokens)))
        else:
            fits.append((places[-1][1] - first, places))
    if not fits:
        return None
    shortest = min(length for length, _ in fits)
    tightest = [places for length, places in fits if length == shortest][:_MOST_FITS]
    faithful = next((places for places in tightest if _is_faithful(page, runs, places)), None)
    shown = faithful or tightest[0]
    return Match(1 if faithful else _ALMOST, whole_sentences(page.text, *page.span(shown[0][0], shown[-1][1])))


def _is_faithful(page: Tokens, runs: list[Tokens], places: list[tuple[int, int]]) -> bool:
    """Whether the runs, at these ranges of the page's tokens, say what the page says."""
    text, spans = page.text, [page.span(*place) for place in places]
    return not (
        any(splits_compound(text, cut) for span in spans for cut in span)
        or any(respaces_compound(page, first, run) for run, (first, _) in zip(runs, places, strict=True))
        or is_denied_from_before(text, spans[0][0])
        or is_denied_from_after(text, spans[-1][1])
        or any(_omission_misleads(text, start, end) for (_, start), (end, _) in pairwise(spans))
    )


def _omission_misleads(text: str, start: int, end: int) -> bool:
    omitted = text[start:end]
    if omitted.lstrip(" *_`").startswith(("...", "…")):  # the ellipsis is the page's own, and stands for nothing
        return count_words(omitted) > 0
    if count_words(omitted) <= 3 and holds_denial(omitted):
        return True
    return is_denied_from_after(text, start) or is_denied_from_before(text, end, since=start)


def _nearest_of_runs(page: Tokens, runs: list[Tokens]) -> Match:
    wanted = [[token.lower() for token in run.tokens] for run in runs]
    best = _nearest(page, [token for run in wanted for token in run])
    if len(runs) > 1:  # what an ellipsis stands for must not count against the similarity
        parts = [_nearest(page, run) for run in wanted[:20]]
        if (similarity := min(part.similarity for part in parts)) > best.similarity:
            return Match(similarity, " … ".join(dict.fromkeys(part.wording for part in parts)))
    return best


def _nearest(page: Tokens, wanted: list[str]) -> Match:
    """Each token votes for where the quotation would start; the best few places are compared in full."""
    step = max(len(wanted) // 2, 4)
    votes: Counter[int] = Counter()
    rarest = sorted(enumerate(wanted), key=lambda pair: len(page.places.get(pair[1], ())) or len(page.tokens))
    for turn, (index, token) in enumerate(rarest[:24]):
        places = page.places.get(token, ())
        if turn >= 6 and len(places) > 100:
            break  # common words cost most and say least
        for place in places[:500]:
            votes[(place - index) // step] += 1 + 100 // len(places)
    best, best_place = _UNLIKE, None
    words = [token for token in wanted if token[0].isalnum()]
    for bucket, _ in votes.most_common(6):
        around = range(max((bucket - 1) * step, 0), min((bucket + 2) * step + len(wanted), len(page.tokens)))
        indexes = [index for index in around if page.tokens[index][0].isalnum()]
        found = [page.tokens[index].lower() for index in indexes]
        shared = (Counter(words) & Counter(found)).total()
        if 2 * shared <= best * (len(words) + shared):  # even in the right order they would not be enough
            continue
        blocks = SequenceMatcher(None, words, found, autojunk=len(words) > 400).get_matching_blocks()[:-1]
        blocks = [block for block in blocks if block.size > 1] or blocks
        if not blocks:
            continue
        first = max(blocks[0].b - blocks[0].a, 0)
        last = min(blocks[-1].b + len(words) - blocks[-1].a, len(found))
        shared = sum(
            block.size for block in SequenceMatcher(None, words, found[first:last], False).get_matching_blocks()
        )
        similarity = min(2 * shared / (len(words) + last - first), _ALMOST)
        if similarity > best:
            best, best_place = similarity, (indexes[first], indexes[last - 1] + 1)
    return Match(best, whole_sentences(page.text, *page.span(*best_place))) if best_place else Match(0)
