"""Choose which of a site's pages to list: those that fit a query, or some of every section. Pure."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain, zip_longest
from urllib.parse import unquote

from webpith.content.passages.words import query_terms, terms

from .results import MappedPage

_SECTION_LEVELS = 4
_LOPSIDED = 0.7
_PREFIX_CHARS = 4


def sections_of(paths: Sequence[str]) -> list[str]:
    """Each path's first folder, or a deeper one where a single folder holds most of the site."""
    sections, crowded = [""] * len(paths), ""
    for _ in range(_SECTION_LEVELS):
        for number, path in enumerate(paths):
            if sections[number] == crowded:
                sections[number] = path[: path.find("/", len(crowded)) + 1] or crowded
        counts = Counter(sections)
        largest = max(counts, key=counts.__getitem__, default="")
        if largest == crowded or counts[largest] < _LOPSIDED * len(paths):
            break
        crowded = largest
    counts = Counter(sections)  # one page is no section: many sites have a folder for each
    return [section if counts[section] > 1 else section[: section.rfind("/", 0, -1) + 1] for section in sections]


def ranked(pages: Sequence[MappedPage], paths: Sequence[str], query: str) -> list[MappedPage]:
    """The pages that have some of the query's words, best first. Rare words count most, and so does a page's name."""
    wanted = query_terms(query)
    hits: list[tuple[MappedPage, dict[str, float], int]] = []
    fits: dict[str, list[tuple[str, float]]] = {}
    for page, path in zip(pages, paths, strict=True):
        folder, _, name = unquote(path).rstrip("/").rpartition("/")
        own = terms(re.sub(r"\.\w{2,4}$", "", name) + " " + page.title)
        found: dict[str, float] = {}
        for words, weight in ((terms(folder), 0.5), (own, 1.0)):
            for word in words:
                if word not in fits:
                    fits[word] = [(term, fit) for term in wanted if (fit := _fit(term, word))]
                for term, fit in fits[word]:
                    found[term] = max(found.get(term, 0), weight * fit)
        if found:
            hits.append((page, found, len(set(own))))
    frequency = Counter(term for _, found, _ in hits for term in found)
    rarity = {term: math.log(1 + len(pages) / count) for term, count in frequency.items()}
    hits.sort(key=lambda hit: -sum(rarity[term] * fit for term, fit in hit[1].items()) / (1 + hit[2]) ** 0.15)
    return [page for page, _, _ in hits]


def _fit(term: str, word: str) -> float:
    """Addresses abbreviate: auth, config, install."""
    is_prefix = min(len(term), len(word)) >= _PREFIX_CHARS and (term.startswith(word) or word.startswith(term))
    return 1.0 if term == word else 0.6 if is_prefix else 0.0


def spread(pages: Sequence[MappedPage], limit: int) -> list[MappedPage]:
    """Sections take turns to name their most prominent page; the result is grouped by section."""
    sections: dict[str, list[MappedPage]] = {}
    for page in sorted(pages, key=_obscurity):
        sections.setdefault(page.section, []).append(page)
    turns = zip_longest(*sorted(sections.values(), key=lambda members: (bool(members[0].section), -len(members))))
    chosen = {id(page) for page, _ in zip(filter(None, chain.from_iterable(turns)), range(limit), strict=False)}
    return sorted((page for page in pages if id(page) in chosen), key=lambda page: page.section)


def _obscurity(page: MappedPage) -> tuple[bool, bool, int]:
    return "start" not in page.sources, page.sources == ["sitemap"], page.url.rstrip("/").count("/")
