"""Measure how a page's new text differs from its old one, in any language. Pure, and run in a worker.

A text is a bag of pairs of neighbouring terms. Ids, dates and the page's own address are masked first, since a notice
often carries them. Pairs that other pages have too are boilerplate, and the rest are the page's own.
"""

import heapq
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from urllib.parse import quote, unquote, urlsplit

from msgspec import Struct

from webpith.content.passages.words import STOP_WORDS, terms
from webpith.printable import one_line
from webpith.system.store.output import digest_of

from .content import unpack
from .notice_phrases import is_notice_title, notice_phrases

Pairs = Counter[tuple[str, str]]

_COMPARED_CHARS = 200_000
_PHRASE_CHARS = 10_000
_SAMPLE = 128
_MAIN_TERMS = 20
# Lengths, in terms.
_TINY, _SHORT, _LONGEST_NOTICE = 40, 150, 400

_HEADING = re.compile(r"^#{1,2} (.*)", re.M)
_REQUEST_ID = re.compile(r"\b(?=[a-f]*\d)(?=\d*[a-f])[0-9a-f]{8,32}\b", re.I)
_NUMBER_OR_ID = re.compile(r"(?<![\w-])[a-z_-]*+\d[\w-]*+", re.I | re.ASCII)


class Versions(Struct):
    """A page's packed content, before and now."""

    url: str
    old: bytes
    new: bytes
    is_copy: bool
    """Other pages of the folder now have exactly this content too."""


class Difference(Struct, kw_only=True):
    """What became of a page whose own text is mostly gone, or what a new address shows."""

    url: str
    is_new: bool
    old_sample: list[int]
    new_sample: list[int]
    """Both without boilerplate."""
    old_title: str
    new_title: str
    keeps_title: bool
    is_collapse: bool
    """What is left is so little, or so marked by a request's id, that it may be a notice."""
    is_unrelated: bool = False
    """It has lost its title, and most of the terms that said what it was about."""
    has_notice_phrase: bool
    gained_hash: str
    """Of the new lines, ids and all. A date that has merely changed, as in a footer, makes no line new."""
    excerpt: str


class _Text:
    """A page's title and body, without its own address."""

    def __init__(self, packed: bytes, url: str) -> None:
        content = unpack(packed)
        self.whole = "".join(content.texts)[:_COMPARED_CHARS]
        text = _without_address(self.whole, url)
        heading = _HEADING.search(text)
        self.body = text.replace(heading[0], "", 1) if heading else text
        self.title = " ".join((heading[1] if heading else _without_address(content.title, url)).split())

    def lines_not_in(self, other: "_Text") -> list[str]:
        known = set(_NUMBER_OR_ID.sub("0", other.body).splitlines())
        lines = [line for line in self.body.splitlines() if _NUMBER_OR_ID.sub("0", line) not in known]
        return [line.replace(self.title, "") for line in lines] if self.title == other.title else [self.title, *lines]

    def has_phrase_not_in(self, other: "_Text") -> bool:
        return bool(notice_phrases(self.whole[:_PHRASE_CHARS]) - notice_phrases(other.whole[:_PHRASE_CHARS]))

    @cached_property
    def pairs(self) -> Pairs:
        return Counter(pairwise(["", *terms(_NUMBER_OR_ID.sub("0", self.body))]))


class _Boilerplate:
    """What a few of the site's pages have in common."""

    def __init__(self, pages: Sequence[_Text]) -> None:
        self.lines = {line for page in pages for line in page.body.splitlines()}
        counts = Counter(pair for page in pages for pair in page.pairs)
        self._pairs = {pair for pair, count in counts.items() if count >= min(len(pages), 2)}
        self.terms = {term for _, term in self._pairs}

    def removed_from(self, pairs: Pairs) -> Pairs:
        return Counter({pair: count for pair, count in pairs.items() if pair not in self._pairs})


def compare_pages(pages: Sequence[Versions], others: dict[str, bytes]) -> list[Difference]:
    """Pages that were merely edited are left out. `others` are a few of the site's pages, as they were."""
    samples = {url: _Text(packed, url) for url, packed in others.items()}
    usual, found = _Boilerplate(list(samples.values())), []
    for page in pages:
        boilerplate = usual
        if page.url in samples:
            boilerplate = _Boilerplate([text for url, text in samples.items() if url != page.url])
        found.append(_of_change(page, boilerplate) if page.old else _of_new_page(page, boilerplate))
    return [difference for difference in found if difference]


def distance(first: Sequence[int], second: Sequence[int]) -> float:
    """Between two samples: 0 for the same text, 1 for texts with nothing in common."""
    union = sorted({*first, *second})[:_SAMPLE]
    return 1 - len(set(union).intersection(first, second)) / len(union) if union else 0


def _of_change(page: Versions, boilerplate: _Boilerplate) -> Difference | None:
    old, new = _Text(page.old, page.url), _Text(page.new, page.url)
    keeps_title = bool(old.title) and set(terms(old.title)) <= set(terms(new.title))
    # The samples miss a frame that only one section has, which then passes for the page's own text.
    may_be_framed = not keeps_title and (page.is_copy or new.has_phrase_not_in(old))
    if not may_be_framed and _keeps_most_lines(old, new, boilerplate):
        return None
    before, after = old.pairs, new.pairs
    own = boilerplate.removed_from(before)
    if own.total() < 5 and (keeps_title or not page.is_copy):  # little but its title set the page apart
        own = before
    remains, gained, lost = own & after, after - before, (before - after).total()
    kept = remains.total()
    is_replaced = kept <= 0.4 * own.total() or (may_be_framed and lost >= before.total() / 5)
    if not is_replaced or (keeps_title and not own):
        return None
    left, longest_notice = kept + gained.total(), _SHORT if keeps_title else _LONGEST_NOTICE
    if _REQUEST_ID.search(new.body) and not _REQUEST_ID.search(old.body) and left <= longest_notice:
        is_collapse = True
    elif keeps_title:
        is_abridged = kept >= 10 and gained.total() <= 2
        has_shrunk = lost >= max(3 * left, before.total() / 4, 15 if kept else 8) or not after
        is_collapse = has_shrunk and left <= longest_notice and not is_abridged
    else:
        is_collapse = left <= _TINY or left <= min(longest_notice, own.total() / 2)
    reads_like_notice = new.has_phrase_not_in(old) or (not keeps_title and is_notice_title(new.title))
    # A number that the old title lacks is an id: "Error 8f3a" and "Error 77c1" are one title.
    title = _NUMBER_OR_ID.sub(lambda number: number[0] if number[0] in old.title.split() else "0", new.title)
    return Difference(
        url=page.url,
        is_new=False,
        old_sample=_sample(own),
        new_sample=_sample(gained | remains),
        old_title=old.title,
        new_title=title,
        keeps_title=keeps_title,
        is_collapse=is_collapse,
        is_unrelated=not keeps_title and _has_lost_subject(before, after, boilerplate),
        has_notice_phrase=reads_like_notice and gained.total() <= longest_notice,
        gained_hash=digest_of("\n".join(new.lines_not_in(old)).encode()),
        excerpt=one_line(new.whole.lstrip("# "), 80),
    )


def _has_lost_subject(before: Pairs, after: Pairs, boilerplate: _Boilerplate) -> bool:
    """A rewrite changes the sentences, but goes on using the terms that the page used most and others do not."""
    uses = Counter(term for _, term in before.elements() if term not in STOP_WORDS and term != "0")
    main = sorted(uses, key=lambda term: (term in boilerplate.terms, -uses[term]))[:_MAIN_TERMS]
    return 3 * len({term for _, term in after}.intersection(main)) < len(main)


def _keeps_most_lines(old: _Text, new: _Text, boilerplate: _Boilerplate) -> bool:
    """The usual case, told without the cost of terms."""
    own = set(old.body.splitlines()) - boilerplate.lines
    return 2 * sum(map(len, own.intersection(new.body.splitlines()))) > sum(map(len, own))


def _of_new_page(page: Versions, boilerplate: _Boilerplate) -> Difference | None:
    new = _Text(page.new, page.url)
    own = boilerplate.removed_from(new.pairs)
    if own.total() > _LONGEST_NOTICE:
        return None
    return Difference(
        url=page.url,
        is_new=True,
        old_sample=[],
        new_sample=_sample(own),
        old_title="",
        new_title=new.title,
        keeps_title=False,
        is_collapse=False,
        has_notice_phrase=own.total() <= _SHORT and bool(notice_phrases(new.whole)),
        gained_hash="",
        excerpt=one_line(new.whole.lstrip("# "), 80),
    )


def _sample(pairs: Iterable[tuple[str, str]]) -> list[int]:
    """The smallest hashes, so that like texts give like samples."""
    return heapq.nsmallest(_SAMPLE, (zlib.crc32(" ".join(pair).encode()) for pair in pairs))


def _without_address(text: str, url: str) -> str:
    parts = urlsplit(url)
    path = parts.fragment or url.partition(parts.netloc)[2]
    text = text.replace("\\", "")
    for address in (url, path, parts.path) if len(path) > 1 else (url,):
        for spelling in {address, unquote(address), quote(address, safe="")} - {"/"}:
            text = text.replace(spelling, "")
    return text
