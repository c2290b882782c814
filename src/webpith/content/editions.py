"""The versions and languages of one manual that a site keeps side by side, told apart by their addresses."""

import re
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct

_ALIASES = ("stable", "current", "latest")
_UNRELEASED = ("next", "dev", "devel", "main", "master", "nightly", "canary", "unstable")
_NUMBER = r"(?:v|version-)?\d{1,4}(?:\.(?:\d+|x))+(?:-?(?:alpha|beta|rc)\.?\d*)?|v?\d{1,2}"
_VERSION_FOLDER = re.compile(rf"(?<=/)({_NUMBER}|{'|'.join(_ALIASES + _UNRELEASED)})/", re.I)
_LANGUAGE = re.compile(
    r"(?:ar|da|de|el|en|es|fa|fi|fr|he|hu|it|ja|ko|nl|pl|pt|ro|ru|sv|th|tr|uk|vi|zh)(?:[-_][a-z]{2,4})?", re.I
)
_DEEPEST_BARE_NUMBER = 5
"""Slashes in the address before it. Deeper down, `/12/` is a ticket or a chapter."""


class Versioned(Struct, frozen=True):
    """An address in three parts. `version` is empty for one that names none."""

    before: str
    version: str
    after: str


def split_version(url: str) -> Versioned | None:
    for found in _VERSION_FOLDER.finditer(url.partition("?")[0], url.find("/", 8)):
        if not found[1].isdigit() or url.count("/", 0, found.start()) <= _DEEPEST_BARE_NUMBER:
            return Versioned(url[: found.start()], found[1], url[found.end() :])
    return None


def _is_version(folder: str) -> bool:
    """Whether a folder's name can hardly be anything else, as `dev` and `2` can."""
    return bool(_VERSION_FOLDER.fullmatch(f"/{folder}/", 1)) and folder not in ("dev", "main") and not folder.isdigit()


def is_language(folder: str) -> bool:
    return bool(_LANGUAGE.fullmatch(folder))


def is_translation(folder: str) -> bool:
    return is_language(folder) and not folder.lower().startswith("en")


def editions_below(folder: str, address: str) -> list[str]:
    """The versions and languages that an address names right below a folder, or below `docs/` there."""
    found = []
    for part in address.partition("?")[0].removeprefix(folder).split("/")[:-1]:
        if _is_version(part) or is_language(part):
            found.append(part)
        elif part not in ("docs", "doc", "manual"):
            break
    return found


def edition_folder(root: str, address: str) -> str:
    """The folder of the version and language that an address is in; `root` if it names none."""
    if not (editions := editions_below(root, address)):
        return root
    last = f"/{editions[-1]}/"
    return address[: address.index(last, len(root) - 1) + len(last)]


def versions_agree(first: str, second: str) -> bool:
    """As far as both go: 3.11 is the same as 3.11.2, and as 3.x."""
    ours, theirs = _numbers(first), _numbers(second)
    return all(a == b for a, b in zip(ours, theirs, strict=False)) if ours and theirs else first == second


def current_version(versions: Iterable[str]) -> str:
    """The one without a name, else the stable one, else the highest, else one that is not yet released."""

    def recency(version: str) -> tuple[float, ...]:
        if not version or version.lower() in _ALIASES:
            return (3, -("", *_ALIASES).index(version.lower()))
        if not _numbers(version) or re.search("alpha|beta|rc", version):
            return (1,)
        return (2, *_numbers(version), float("inf"))  # /3/ stands for the newest 3.x

    return max(versions, key=recency)


def versions_of(urls: Iterable[str], question: str) -> dict[str, tuple[str, bool]]:
    """For each page of a manual that is there in several versions: its version, and whether that is the one to prefer.

    That is the version that the question names, else the current one. Folders are taken for versions only if one page
    stands in two of them.
    """
    places = {url: split_version(url) for url in urls}
    manuals: defaultdict[str, dict[str, Versioned]] = defaultdict(dict)
    for url, place in places.items():
        if place:
            manuals[place.before][url] = place
    found: dict[str, tuple[str, bool]] = {}
    for before, pages in manuals.items():
        if any(place.after and before + place.after in places for place in pages.values()):
            unnamed = (url for url, place in places.items() if not place and url.startswith(before))
            pages |= {url: Versioned(before, "", url[len(before) :]) for url in unnamed}
        paths = [place.after for place in pages.values() if place.after not in ("", "index.html")]
        if len(set(paths)) < len(paths):
            versions = {place.version for place in pages.values()}
            named = [
                v
                for v in versions
                for word in re.findall(r"\bv\d[\d.]*|\b\d+\.[\dx.]+", question)
                if versions_agree(v, word)
            ]
            wanted = current_version(named or versions)
            found |= {url: (place.version, place.version == wanted) for url, place in pages.items()}
    return found


def _numbers(version: str) -> list[int]:
    found = re.search(r"\d{1,9}(?:\.\d{1,9})*", version)
    return [int(number) for number in found[0].split(".")] if found else []
