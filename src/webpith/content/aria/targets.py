"""Which nodes a step's target names."""

import difflib
import re
from collections.abc import Collection

from .tree import CONTROLS, FIELDS, Placed

_REF = re.compile(r"(?:\[?ref=|aria-ref=|@|\[.*\]\((?:\w+ )?)?((?:f\d+)?e\d+)(?:[\w ]*\)|\])?")
_WITH_ROLE = re.compile(r"(\w+) [\"'](.+)[\"']")
_CANDIDATES = 10


def ref_in(target: str) -> str | None:
    """`e7`, or that ref as any reply spells it."""
    found = _REF.fullmatch(target)
    return found[1] if found else None


def matches(page: list[Placed], target: str, roles: Collection[str], *, exactly: bool) -> list[Placed]:
    """Controls of those roles with that label; or, if no roles are named, any control, and failing that any text.

    A target such as `button "Save"` names its own role. Unless `exactly`, the label need only hold the target's words.
    """
    if (named := _WITH_ROLE.fullmatch(target)) and any(place.node.role == named[1] for place in page):
        roles, target = [named[1]], named[2]
    wanted = _fold(target)
    words = re.compile(rf"(?<!\w){re.escape(wanted)}(?!\w)")

    def fits(label: str) -> bool:
        return bool(label) and (_fold(label) == wanted if exactly else bool(words.search(_fold(label))))

    controls = [place for place in page if (place.node.role in roles if roles else place.node.is_control)]
    found = [place for place in controls if fits(place.node.label) or fits(place.node.placeholder)]
    if not found:
        texts = [(index, place) for index, place in enumerate(page) if _is_text(place)]
        texts = [(index, place) for index, place in texts if fits(place.node.text or place.node.name)]
        fields = [field for index, _ in texts for field in _field_after(page, index, roles)]
        found = fields if roles else [place for _, place in texts]
    return _likeliest(found)


def nearest(page: list[Placed], target: str, roles: Collection[str]) -> list[Placed]:
    """The controls to offer in place of a target that is missing."""
    controls = [place for place in page if place.node.is_control]
    controls = [place for place in controls if place.node.role in roles] or controls
    wanted = _fold(target)[:100]

    def distance(place: Placed) -> float:
        return -difflib.SequenceMatcher(None, wanted, _fold(place.node.label)[:100]).quick_ratio()

    return sorted(controls, key=distance)[:_CANDIDATES]


def are_one_target(found: list[Placed]) -> bool:
    """Links to one address are."""
    addresses = {place.node.url for place in found}
    return len(found) == 1 or (len(addresses) == 1 and not re.match(r"#?$|#!|javascript:", min(addresses)))


def _is_text(place: Placed) -> bool:
    return place.node.role not in FIELDS and not place.node.is_control


def _field_after(page: list[Placed], index: int, roles: Collection[str]) -> list[Placed]:
    """Many forms put a label before its field without tying the two together."""
    for place in page[index + 1 : index + 5]:
        if place.node.role in CONTROLS or place.node.text:
            return [place] if place.node.role in roles else []
    return []


def _likeliest(found: list[Placed]) -> list[Placed]:
    """A dialog covers the page, and a site's menus repeat its content."""
    for regions in (("notice",), ("main", "content")):
        found = [place for place in found if place.region in regions] or found
    return found[:1] if are_one_target(found) else found


def _fold(label: str) -> str:
    """Without case, quotes, an icon font's glyphs, or the colon and star of a form's label."""
    return " ".join(re.sub("[\ue000-\uf8ff]", "", label).casefold().replace("’", "'").split()).strip("\"' :*")
