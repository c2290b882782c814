"""Changelogs and release notes, in markdown, reStructuredText or plain text, as entries with their versions.

A line that begins with a version opens a release, if it is a heading or stands alone. Other headings name the sections
of that release. An entry is a list item or a paragraph, with what is indented under it or announced by it.
"""

import re
import textwrap
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from .versions import same_version

Impact = Literal["breaking", "deprecation", "feature", "other"]

_NUMBER = r"\d{1,4}(?:\.\d{1,8}){1,3}(?:[-.]?(?:a|b|rc|alpha|beta|dev|post|pre|next|canary)[.-]?\d{0,6})?"
_VERSION_LEAD = r"(?:[\w@/.-]{1,40}[ @-]){0,2}?"  # Version, Release, or the package's name
_TITLED = re.compile(rf"(?i)(?:what.s new in |changes (?:in|for) |\d{{4}}-\d\d-\d\d\W+)?[\[(`*]*+{_VERSION_LEAD}"
                     rf"[\[(`*]*+v?({_NUMBER})(?![\w.]*\w)(.*)")  # fmt: skip
_BARE = re.compile(rf"(?i)(?:[*-] |version |release )?\[?v?({_NUMBER})\]?:?(?:\s+[-–—/(].{{0,60}}|\s+\d[\d/.-]+)?")
_AFTER_VERSION = re.compile(r"(?i)\s*$|\s*[^\w\s]|\s+(?:releas|\d|on\b|final|changelog|notes)")
_UNDERLINE = re.compile(r"([=\-~^*+#\"'`])\1{2,}")
_ITEM = re.compile(r"[-*+•] +\S|\d{1,3}[.)] +\S|\.\. change::")
_FILE = re.compile(
    r"(?i)(?:^|/)(?:change(?:s|[-_]?log)|(?:version|release)?[-_]?history|news|whats[-_]?new|versions"
    r"|release[-_]?(?:s|notes))(?:[-_.][^/]*)?$"
)
_FOLDER = re.compile(r"(?i)(?:^|/)(?:change(?:s|logs?)|releases?|release[-_]?notes|whats[-_]?new)/")
_DATE = re.compile(r"(?i)\W*(?:released?\b|[a-z]+ \d+, \d{4}|\d{4}-\d\d-\d\d)")
_CREDITS = re.compile(r"(?i)contributors|authors|thanks")
_IMPACTS: dict[Impact, re.Pattern[str]] = {
    "breaking": re.compile(
        r"(?i)(?<!non[- ])breaking|backwards?[- ]incompat|\bremov(?:e[ds]?|als?)\b|no longer"
        r"|(?<!drag.and.)\bdrop(?:s|ped|ping)?\b(?!-| ?down)"
    ),
    "deprecation": re.compile(r"(?i)deprecat"),
    "feature": re.compile(r"(?i)^\W*(?:add|new\b|feat)|features|highlights|enhancements|what.s new"),
}
_URGENT = _IMPACTS["breaking"], _IMPACTS["deprecation"]
_HARMLESS = re.compile(r"(?i)\b(?:fix|bug|doc|typo|test|internal|chore|maint|unused|merged|deps|perf\b)")


class Change(Struct, array_like=True):
    version: str
    section: str
    text: str
    line: int
    impact: Impact


def is_changelog(path: str) -> bool:
    return bool(_FILE.search(path) or _FOLDER.search(path))


def version_in_name(path: str) -> str:
    """For release notes that have a file for each release."""
    found = re.search(rf"(?<![\d.])({_NUMBER})", path.rpartition("/")[2])
    return found[1] if found else ""


def parse_changelog(text: str, version: str = "") -> list[Change]:
    """`version` is given if the whole text is about one release."""
    changes: list[Change] = []
    is_one_release, release_level = bool(version), 0
    sections: dict[int, str] = {}
    for line, level, block in _blocks(text.split("\n")):
        if not level:
            section = " > ".join(sections.values())
            if version and not _CREDITS.search(section):
                changes.append(Change(version, section, block, line, _impact(section, block)))
            continue
        found = _TITLED.match(block)
        number = found[1] if found and _AFTER_VERSION.match(found[2]) else ""
        # Within a release, "Removed in 3.0" and "Python 3.12" are sections.
        is_section = 0 < release_level < level and not re.match(r"(?i)\W*(?:version|release|v?\d)", block)
        if number and not is_one_release and not is_section:
            version, release_level, sections = number, level, {}
        elif level <= release_level and re.search(r"(?i)unreleased|upcoming|in development", block):
            version = ""
        else:
            sections = {depth: title for depth, title in sections.items() if depth < level}
            is_title = same_version(number, version) and not any(words.search(block) for words in _URGENT)
            sections |= {} if is_title else {level: block}
    return changes


def _impact(section: str, text: str) -> Impact:
    if re.search(r"BREAKING|^\W*\w+(?:\([^)]*\))?!:", text):
        return "breaking"
    places = [section] if _HARMLESS.search(section) or _HARMLESS.search(text[:30]) else [section, text[:200]]
    for place in places:
        found = [impact for impact, words in _IMPACTS.items() if words.search(place)]
        if found:  # "deprecated, and will be removed" is not yet a removal
            return "deprecation" if "deprecation" in found and re.search("(?i)will be", place) else found[0]
    return "other"


def _blocks(lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Each heading and entry: its line, its level (0 for an entry) and its text."""
    styles: dict[str, int] = {}
    entry: list[str] = []
    start = margin = 0
    in_fence = skips_next = False
    for number, (line, below) in enumerate(zip(map(str.rstrip, lines), [*lines[1:], ""], strict=True), 1):
        words, was_in_fence = line.lstrip(), in_fence
        in_fence ^= words.startswith("```") and words.count("```") == 1
        if skips_next or (not was_in_fence and _UNDERLINE.fullmatch(line) and not in_fence):
            skips_next = False
            continue
        level, title = (0, "") if was_in_fence or in_fence else _heading(line, below.rstrip(), styles)
        indent = len(line) - len(words)
        is_outer = indent <= margin or (len(entry) == 2 and _DATE.match(entry[0]))
        if entry and (level or (words and not was_in_fence and is_outer and _opens_entry(words, entry))):
            yield from _entry(start, entry)
            entry = []
        if level:
            skips_next = bool(_UNDERLINE.fullmatch(below.rstrip())) and not below.startswith("```")
            yield number, level, title
        elif entry:
            entry.append(line)
        elif words:
            entry, start, margin = [line], number, indent
    yield from _entry(start, entry)


def _heading(line: str, below: str, styles: dict[str, int]) -> tuple[int, str]:
    if marked := re.match(r"(#{1,6}) +(.*)", line):
        return len(marked[1]), re.sub(r"<[^<>]*>", "", marked[2]).strip("# ")
    if line[:1].strip() and len(line) < 200 and _UNDERLINE.fullmatch(below) and not below.startswith("```"):
        return styles.setdefault(below[0], len(styles) + 1), line
    if alone := _BARE.fullmatch(line) or re.fullmatch(rf"\s+:version: ({_NUMBER})", line):
        return 1, alone[1]
    return 0, ""


def _opens_entry(words: str, entry: list[str]) -> bool:
    if _ITEM.match(words):
        return True
    is_announced = words.startswith(("```", ".. code", ">>>"))
    return not entry[-1] and not is_announced


def _entry(start: int, lines: list[str]) -> Iterator[tuple[int, int, str]]:
    """Targets, link definitions and dates are no changes."""
    text = textwrap.dedent("\n".join(lines)).strip()
    is_markup = re.match(r"\.\. (?:_|changelog::|toctree|currentmodule|include|\{)|\[[^\]]+\]: |:released:|<!--", text)
    is_date = len(text) < 50 and _DATE.match(text)
    if text and not is_markup and not is_date:
        yield start, 0, text
