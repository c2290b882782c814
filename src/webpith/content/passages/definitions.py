"""Finding where a symbol is defined: by the headings of passages, which generators write in many ways."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from msgspec import Struct

from .sections import NUMBERING

_NAME = r"[A-Za-z_$][\w$]*+(?:(?:\.|::|#|->|-)[A-Za-z_$][\w$]*+)*+"
_SEPARATOR = re.compile(r"\.|::|#|->")
_KIND = (
    r"(?i:class|struct|interface|enum|trait|union|record|annotation|type|alias|namespace|module|package|crate|macro"
    r"|function|method|property|attribute|variable|constant|exception|directive|template|reference)"
)
_ABOUT = rf"(?:{_KIND}|(?i:the|of|for|signatures?|definition|overloads?|docs?|documentation|api))"
_ASKED = re.compile(rf"(?:{_ABOUT} )*`?\.?({_NAME})(\([^()]*\))?`?(?: {_ABOUT})*\??")
_HEADINGS = [
    re.compile(rf"(?:{_KIND}:? |Optional |Static |Readonly )*({_NAME})(?:<.*>)?(?: {_KIND})*"),  # Class Map<K,V>
    re.compile(rf"({_NAME})(?: [(—–=]|: |\[).*"),  # work_mem (integer), json — JSON encoder
    re.compile(rf"(?:[\w:&*<>]++ ){{0,6}}[*&]*({_NAME})(?:<[^()]*>)?[(…].*"),  # pub fn drop(&self), drop() [1/2]
]
_OWNER = re.compile(rf"{_KIND}:? (?!Details?$|Summary$|Documentation$|Index$|Contents$)")
_OPENING_CHARS = 300


class Symbol(Struct, frozen=True):
    parts: tuple[str, ...]
    is_plain_word: bool
    """It may as well be a topic, as `timeout` is."""

    def __str__(self) -> str:
        return ".".join(self.parts)


class Place(Struct, gc=False):
    """A passage, as far as finding definitions goes."""

    page: str
    headings: Sequence[str]
    anchor: str
    text: str


class Definition(Struct):
    name: str
    overloads: list[list[int]]
    """For each, the positions of its passages."""
    fit: int
    """0 if it is the very name that was asked for; more if it only ends in that, or differs in letter case."""
    is_exclusive: bool
    """It is all that was asked for: the query is plainly a name, or the section opens with a signature."""


def parse_symbol(query: str) -> Symbol | None:
    """`Popen.wait`, `drop()` and "computeIfAbsent signature" name symbols; a question about one does not."""
    if not (found := _ASKED.fullmatch(" ".join(query[:200].split()))):
        return None
    is_plain = found[1].isalpha() and found[1][1:].islower() and not found[2] and "`" not in query
    return Symbol(name_parts(found[1]), is_plain)


def name_parts(name: str) -> tuple[str, ...]:
    return tuple(_SEPARATOR.split(name))


@lru_cache(4096)
def defined_name(heading: str) -> tuple[str, ...]:
    """The parts of the name that a heading defines; none if it reads as prose."""
    heading = NUMBERING.sub("", heading.lstrip("◆ \xa0"))
    found = next(filter(None, (pattern.fullmatch(heading) for pattern in _HEADINGS)), None)
    return name_parts(found[1].removeprefix("c.")) if found else ()  # Sphinx marks C's names with `c.`


def find_definitions(symbol: Symbol, places: Sequence[Place]) -> list[Definition]:
    """Best fit first. The passages of one page must come together, in page order."""
    found: dict[tuple[str, str], Definition] = {}
    for overload, depth in _sections_named(symbol.parts[-1].casefold(), places):
        place = places[overload[0]]
        parts = _qualified(place, depth)
        if (fit := _fit(symbol, parts, place)) is not None:
            name = ".".join(parts)
            has_signature = re.search(rf"`[^`]*\b{re.escape(parts[-1])}\b ?[(`]", place.text[:_OPENING_CHARS])
            definition = Definition(name, [], fit, not symbol.is_plain_word or bool(has_signature))
            found.setdefault((place.page, name), definition).overloads.append(overload)
    return sorted(found.values(), key=lambda definition: definition.fit)


def _sections_named(last: str, places: Sequence[Place]) -> Iterator[tuple[list[int], int]]:
    """The passages of each section whose name ends so, and the depth of its heading. Its members are left out."""
    end = 0
    for start, place in enumerate(places):
        depths = [depth for depth, heading in enumerate(place.headings) if last in heading.casefold()]
        depths = [depth for depth in depths if "".join(defined_name(place.headings[depth])[-1:]).casefold() == last]
        if start < end or not depths:
            continue
        path = place.headings[: depths[-1] + 1]
        is_own_text = len(place.headings) == len(path)
        if not is_own_text and (_has_member(place, path) or (start and _is_under(places[start - 1], place.page, path))):
            continue
        end, anchor = start + 1, place.anchor
        while _is_bare_signature(places[end - 1]) and end < len(places) and places[end].page == place.page:
            # Signatures that stand in a row share the last one's description.
            path, anchor = places[end].headings, places[end].anchor
            end += 1
        while end < len(places) and _is_under(following := places[end], place.page, path):
            is_overload = following.anchor != anchor and len(following.headings) == len(path)
            if is_overload or _has_member(following, path):
                break
            end += 1
        yield list(range(start, end)), depths[-1]


def _is_under(place: Place, page: str, path: Sequence[str]) -> bool:
    return place.page == page and place.headings[: len(path)] == path


def _has_member(place: Place, path: Sequence[str]) -> bool:
    """Whether a heading below the path is a name, as "Examples" is not."""
    names = filter(None, map(defined_name, place.headings[len(path) :]))
    return any(len(name) > 1 or not name[0].istitle() for name in names)


def _is_bare_signature(place: Place) -> bool:
    return place.text.lstrip().startswith("`") and "\n" not in place.text.strip()


def _qualified(place: Place, depth: int) -> tuple[str, ...]:
    """The name with its owner: from the heading itself, the signature, or a heading such as "Class Queue" above."""
    name = defined_name(place.headings[depth])
    if len(name) > 1:
        return name
    if in_signature := re.search(rf"\b(?:\w++::)+{re.escape(name[0])}\b(?= ?\()", place.text[:_OPENING_CHARS]):
        return name_parts(in_signature[0])
    owners = (defined_name(outer) for outer in reversed(place.headings[:depth]) if _OWNER.match(outer))
    return (*next(filter(None, owners), ()), *name)


def _fit(symbol: Symbol, parts: tuple[str, ...], place: Place) -> int | None:
    for penalty, spell in ((0, str), (3, str.casefold)):
        asked, known = [spell(part) for part in symbol.parts], [spell(part) for part in parts]
        if asked == known:
            return penalty
        if asked[-1] == known[-1]:
            if known[-len(asked) :] == asked:
                return penalty + 1
            # A page names a class in full only once: in its address, or at its top.
            around = re.findall(r"[\w$]+", spell(" ".join((place.page, *place.headings[:-1], *parts))))
            if asked[-len(known) :] == known and set(asked[:-1]) <= set(around):
                return penalty + 2
        if symbol.is_plain_word:
            break  # "timeout" is not asking for the section "Timeout" alone
    return None


def ambiguity_note(name: str, count: int) -> str:
    return f"`{name}` has {count} definitions. Ask for one by its full name."
