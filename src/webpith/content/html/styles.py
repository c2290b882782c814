"""What inline styles and simple stylesheet rules say about whether text can be seen."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import Literal, NamedTuple

from turbohtml import Element

from webpith.content.markdown.typography import is_fixed_width
from webpith.content.patterns import pattern

Colour = tuple[int, int, int]
Concealment = Literal["folded", "away", "tiny"]
"""Folded text may be one that a click or a scroll reveals; tiny text is inherited, so a child may undo it."""

WHITE: Colour = (255, 255, 255)

_FONT = pattern(r"(?<![\w-])font(?:-family)?\s*:([^;]*)")
_SUSPECT = pattern(
    r":\s*(?:none(?<!n:none)|hidden|collapse|transparent|white|black|hsl|#f|#0|rgba?\(\s*25|rect|inset|circle|-\d{3}|\d{4}|scale\(0)|"
    r"opacity\s*:\s*0?\.?0|font(?:-size)?\s*:\s*[0-3.]|\(\s*-\d{4}|background|,\s*0\)|line-through|"
    r"(?:left|top|right|indent)\s*:\s*-\d\d|translate|:\s*pre"
)
# Where to look in a large sheet. Each starts with a literal, which is found far faster than alternatives.
_HINTS = [
    pattern(hint)
    for hint in (
        r"display: ?none",
        r"ity: ?(?:hidden|0?\.?0+\d?(?![.\d]))",
        r"size: ?(?:[0-3](?:px|pt)?|0?\.[01]\d*\w*)(?![\w.%])",
        r":-\d{3}",
        r": -\d{3}",
        r"height: ?[01](?:px)?(?![\w.%])",
        r"color(?<!-color): ?(?:#f|#F|white|transparent|rgba?\( ?25|var\()",
        r"line-through",
    )
]
SMALL_SHEET = 5000  # every rule is read, in whatever way it is spelled
_MAX_HINTS = 5000
_MAX_BLOCK = 2000
_MAX_DEFINING_CSS = 200_000
_DEFINITION = pattern(r"(--[\w-]{1,80}+)\s*:\s*([^;{}]{1,80})")
_VARIABLE = pattern(
    r"((?<![\w-])(?:color|background(?:-color)?|display|visibility|opacity|font-size)\s*:\s*)"
    r"var\(\s*(--[\w-]++)\s*(?:,\s*((?:[^()]|\([^()]*+\))*+))?\)",
    re.ASCII,
)
_UNCONDITIONAL = pattern(r"@(?:layer|media (?:screen|all) ?\{)")
_COMMENT = pattern(r"/\*.*?(?:\*/|\Z)", re.DOTALL)
_REST_OF_RULE = pattern(r"(?![\w-])[^{} ,;]{0,80}+\s*(?:,[^{}]{0,300}+)?\{([^}]{0,1500})")
_SHOWS = pattern(r"display\s*:\s*(?!none)\w|visibility\s*:\s*visible|opacity\s*:\s*1|max-height\s*:\s*[1-9n]")
_EMPTY_CLIP = pattern(r"rect\(\s*[01](px)?[ ,]+[01](px)?[ ,]")
_CLEAR = pattern(r"transparent|rgba\([^()]*,\s*0(\.0+)?\)|#\w{6}00")
_LENGTH = pattern(r"(-?\d*\.?\d+)(px|pt|r?em|%|v[wh])?")
_TRANSLATION = pattern(r"translate[xy]?\(\s*(-[\d.]+(?:px|r?em|v[wh]))")  # a percentage is of the element: a slide
_PIXELS = {"pt": 4 / 3, "em": 16.0, "rem": 16.0, "vw": 12.0, "vh": 8.0}
_SIMPLE_SELECTOR = pattern(r"(?:[\w.#-]+[ >]+){0,2}[\w.#-]*?([.#][A-Za-z_][\w-]*)", re.ASCII)
_INDIRECT_SELECTOR = pattern(r"\w*+([.#][\w-]++|\[[^\]]++\])(?:(?<=\])|[ >]+(?:p|span|div|small|em|i))", re.ASCII)
_NAMED_COLOURS = {
    "white": "#fff", "snow": "#fffafa", "ivory": "#fffff0", "ghostwhite": "#f8f8ff", "whitesmoke": "#f5f5f5",
    "black": "#000", "red": "#f00", "blue": "#00f", "yellow": "#ff0", "green": "#008000", "navy": "#000080",
    "gray": "#808080", "grey": "#808080", "silver": "#c0c0c0",
}  # fmt: skip


class Look(NamedTuple):
    concealment: Concealment | None = None
    colour: Colour | None = None
    background: Colour | Literal["unknown"] | None = None
    is_struck: bool = False
    is_preformatted: bool = False
    """It keeps its white space, or is set in a monospace font."""


class Rule(NamedTuple):
    selector: str
    subject: str
    """The last `.class`, `#id` or `[attribute]` in the selector."""
    look: Look


class Variables:
    """The custom properties of a page. Where its sheets define one twice, the first is taken for the default theme."""

    def __init__(self, sheets: list[str]) -> None:
        self._sheets = sheets

    @cached_property
    def _values(self) -> dict[str, str]:
        return dict(reversed(_DEFINITION.findall("\n".join(self._sheets)[:_MAX_DEFINING_CSS])))

    def resolve(self, style: str, element: Element | None = None) -> str:
        """A declaration block with each known `var()` replaced by its value, as it is for `element` if one is given."""

        def value(use: re.Match[str]) -> str:
            setting, name, fallback = use.groups()
            holder = element.closest(f'[style*="{name}:"]') if element is not None else None
            nearby = (holder.attr("style") or "") if holder is not None else style
            own = dict(_DEFINITION.findall(nearby)).get(name) if f"{name}:" in nearby else None
            return setting + found if (found := own or self._values.get(name) or fallback) else use[0]

        for _ in range(3):  # one variable may name another
            if "var(" not in style or len(style) > _MAX_BLOCK or (resolved := _VARIABLE.sub(value, style)) == style:
                break
            style = resolved
        return style


@lru_cache(maxsize=2048)
def may_conceal(style: str) -> bool:
    return _SUSPECT.search(style.lower()) is not None or sets_fixed_width(style)


@lru_cache(maxsize=2048)
def look(style: str) -> Look:
    """Read one declaration block."""
    pairs = (part.partition(":") for part in _COMMENT.sub("", style).lower().replace("!important", "").split(";"))
    declared = {name.strip(): value.strip() for name, _, value in pairs}
    paint = declared.get("background-image") or declared.get("background-color") or declared.get("background", "")
    background: Colour | Literal["unknown"] | None = colour(paint)
    if background is None and paint not in ("", "none", "transparent", "inherit", "initial"):
        background = "unknown"
    ink = declared.get("color", "")
    concealment = _concealment(declared) or ("tiny" if ink == paint and ink.startswith("var(") else None)
    is_struck = "line-through" in declared.get("text-decoration-line", declared.get("text-decoration", ""))
    is_preformatted = declared.get("white-space", "").startswith("pre") or sets_fixed_width(style)
    return Look(concealment, colour(ink), background, is_struck, is_preformatted)


def sets_fixed_width(style: str) -> bool:
    return any(map(is_fixed_width, _FONT.findall(style.lower())))


def _concealment(declared: dict[str, str]) -> Concealment | None:
    get = declared.get
    transform = get("transform", "")
    if get("display") == "none" or get("visibility") in ("hidden", "collapse") or get("content-visibility") == "hidden":
        return "folded"
    properties = " ".join(declared)
    animated = "transition" in properties or "animation" in properties or "will-change" in properties
    faint = _pixels(get("opacity", ""), 1) < 0.05 and not transform and "blur" not in get("filter", "")
    if not animated and (faint or transform.startswith(("scale(0)", "scale(0,"))):
        return "folded"
    if get("overflow", get("overflow-y")) in ("hidden", "clip") and not (get("padding-bottom") or get("padding-top")):
        if min(_pixels(get(side, ""), 9) for side in ("height", "max-height")) <= 1:
            return "folded" if _pixels(get("width", ""), 9) > 1 else "away"
        if min(_pixels(get(side, ""), 9) for side in ("width", "max-width")) <= 1:
            return "away"
    if _is_off_screen(declared) or _EMPTY_CLIP.match(get("clip", "")):
        return "away"
    if get("clip-path", "").startswith(("inset(50%", "inset(100%", "circle(0")) and not animated:
        return "away"
    size = get("font-size") or get("font", "").partition("/")[0].partition(" ")[0]
    clear = _CLEAR.fullmatch(get("color", ""))
    gradient_text = "background-clip" in properties or "gradient" in get("background", get("background-image", ""))
    return "tiny" if _pixels(size, 9, percent=0.16) <= 3 or (clear and not gradient_text) else None


def _is_off_screen(declared: dict[str, str]) -> bool:
    def offset(name: str) -> float:
        return _pixels(declared.get(name, ""), 0)

    # A box with a width or a float may be pulled far on purpose, into the margin or to the centre.
    is_laid_out = "width" in declared or "float" in declared
    if offset("text-indent") <= -200 or offset("margin-top") <= -999:
        return True
    if offset("margin-left") <= (-999 if is_laid_out or "left" in declared else -400):
        return True
    if (moved := _TRANSLATION.search(declared.get("transform", ""))) and _pixels(moved[1], 0) <= -500:
        return True
    least = {"fixed": 100, "absolute": 400 if is_laid_out else 200, "relative": 500}.get(declared.get("position", ""))
    return least is not None and (min(map(offset, ("left", "top", "right"))) <= -least or offset("left") >= 5000)


def _pixels(value: str, default: float, percent: float = 1.0) -> float:
    if not value or len(value) > 20 or not (match := _LENGTH.fullmatch(value)):
        return default
    return float(match[1]) * (percent if match[2] == "%" else _PIXELS.get(match[2], 1.0))


def colour(value: str) -> Colour | None:
    if not (value := _NAMED_COLOURS.get(value, value)):
        return None
    if match := re.fullmatch(r"#([0-9a-f]{3}|[0-9a-f]{6})", value):
        red, green, blue = bytes.fromhex(match[1] if len(match[1]) == 6 else "".join(2 * digit for digit in match[1]))
        return red, green, blue
    if match := re.fullmatch(r"rgba?\(\s*(\d{1,3})[ ,]+(\d{1,3})[ ,]+(\d{1,3})(?:[ ,/]+1)?\s*\)", value):
        return int(match[1]), int(match[2]), int(match[3])
    if match := re.fullmatch(r"hsl\([^ ,]+[ ,]+[\d.]+%[ ,]+(0|9[89]|100)%\s*\)", value):
        return (0, 0, 0) if match[1] == "0" else WHITE
    return None


def alike(first: Colour, second: Colour) -> bool:
    return all(abs(one - other) <= 12 for one, other in zip(first, second, strict=True))


def simple_rules(css: str, classes: frozenset[str], variables: Variables) -> Iterator[Rule]:
    """The unconditional rules that may hide text; of a large sheet, those that end in an id or one of `classes`."""
    css = _COMMENT.sub("", css) if "/*" in css else css
    is_small = len(css) <= SMALL_SHEET
    patterns = [re.compile(":")] if is_small else _HINTS
    hints = sorted(match.start() for hint in patterns for match in islice(hint.finditer(css), _MAX_HINTS))
    depth = counted = end = 0
    for hint in hints:
        if hint < end or (opening := css.rfind("{", end, hint)) < 0:
            continue
        selectors = css[css.rfind("}", 0, opening) + 1 : opening].rpartition("{")[2]
        end = css.find("}", hint) % (len(css) + 1)
        for selector in selectors.split(","):
            selector = selector.rpartition(";")[2].strip()
            is_used = selector.rpartition(".")[2] in classes or "#" in selector.rpartition(" ")[2]
            match = _SIMPLE_SELECTOR.fullmatch(selector) if is_used and len(selector) <= 120 else None
            if match is None and is_small and len(selector) <= 120:
                match = _INDIRECT_SELECTOR.fullmatch(selector)
            if match is None:
                continue
            depth += css.count("{", counted, opening) - css.count("}", counted, opening)
            counted = opening
            if depth > 0 and not (depth == 1 and _is_unconditional(css, opening)):
                break
            yield Rule(match[0], match[1], look(variables.resolve(css[opening + 1 : end][:_MAX_BLOCK])))


def _is_unconditional(css: str, position: int) -> bool:
    """Whether the at-rule that is open at `position` applies on every screen."""
    start = css.rfind("@", max(0, position - 20_000), position)
    return start >= 0 and _UNCONDITIONAL.match(css, start) is not None


def background_of(css: str, subject: str, variables: Variables) -> Colour | Literal["unknown"] | None:
    """The background that the first rule to give one gives to a tag, `.class` or `#id`."""
    blocks = map(variables.resolve, _blocks_for(css, subject))
    return next(filter(None, (look(block).background for block in blocks)), None)


def is_shown_again(css: str, subject: str) -> bool:
    """Whether some rule for the same class or id (hovered, active, on a wide screen) undoes the hiding."""
    return any(_SHOWS.search(block) and look(block).concealment is None for block in _blocks_for(css, subject))


def _blocks_for(css: str, subject: str) -> Iterator[str]:
    start = -1
    for _ in range(50):
        if (start := css.find(subject, start + 1)) < 0:
            break
        is_whole = subject[0] in ".#" or css[max(start - 1, 0) : start] in "},> \n\t{"
        if is_whole and (rule := _REST_OF_RULE.match(css, start + len(subject))):
            yield rule[1]
