"""Turn each formula, however it was typeset, into one `<math>` that holds its TeX."""

import re

from turbohtml import Element, Text

from webpith.content.patterns import pattern

from .drawn_maths import slash_fraction, to_mathml
from .tree import Classes, class_of, ids_within, is_in_page, line, names, parent, targets

_RENDERINGS = names(
    "MathJax_Preview MathJax_Display MathJax_SVG MathJax_SVG_Display MathJax_CHTML MJXc-display MathJax MathJax_MathML"
)
_RAW_TEX_CLASSES = names(
    "math arithmatex latex tex math-container math-tex ql-img-inline-formula mwe-math-element katex"
)
_WRAPPERS = (
    "mjx-container, .katex-display, .mwe-math-element, .MathJax_Display, span:is(.katex, .MathJax, .MathJax_CHTML)"
)
_DISPLAYED = (
    "[display=block], [display=true], .katex-display, .display, .math-display, .js-display-math, .MathJax_Display, "
    ".mwe-math-element-block, .mwe-math-fallback-image-display, div, p"
)
_TEX_ATTRIBUTES = ("data-latex", "data-tex", "data-math", "data-formula", "data-expr", "data-equation")
_STATES_TEX = ", ".join(f"[{name}]" for name in _TEX_ATTRIBUTES)
_DRAWING = ".katex-html, mjx-math, [data-mml-node]"
_BESIDE_A_RULE = (
    "span[style*=inline-] > span[style*=border-bottom]:first-child, "
    "span[style*=inline-] > span[style*=border-top]:last-child"
)
_DELIMITED = pattern(r"(\$\$|\\\[|\\\(|\$)(.+?)(?:\$\$|\\\]|\\\)|\$)", re.DOTALL)
_STYLE_WRAPPER = pattern(r"\{\\(?:display|text)style\s(.*)\}", re.DOTALL)


def replace_tex_scripts(scripts: list[Element]) -> None:
    """MathJax 2 keeps the source in a script, after whatever it drew."""
    for script in scripts:
        kind = script.attr("type") or ""
        if not kind.startswith("math/tex") or script.parent is None:
            continue
        while (drawn := script.previous_sibling) is not None and _is_rendering(drawn):
            drawn.extract()
        tex = re.sub(r"%\s*<!\[CDATA\[|%\s*\]\]>", "", script.text)
        script.replace_with(_formula(tex, "display" in kind))


def _is_rendering(node: object) -> bool:
    if isinstance(node, Element):
        return node.tag == "noscript" or not _RENDERINGS.isdisjoint(class_of(node).split())
    return False


def normalise_maths(body: Element, classes: Classes) -> None:
    by_katex = [element for element in classes.select(("katex",)) if element.tag == "span"]
    for math in [*body.iter_elements(("math", "math-renderer", "mjx-container")), *by_katex]:
        if math.attr("data-tex-source") is None and is_in_page(math):
            _replace_typeset(math)
    ruled = (parent(part) for part in body.select(_BESIDE_A_RULE))
    for fraction in dict.fromkeys([*classes.select(("frac", "fraction", "sfrac")), *filter(None, ruled)]):
        slash_fraction(fraction)
    for element in classes.select(_RAW_TEX_CLASSES):
        if is_in_page(element) and element.find("math") is None:
            _replace_raw(element)


def _replace_typeset(element: Element) -> None:
    math = element if element.tag == "math" else element.find("math")
    outermost = element
    while (above := parent(outermost)) is not None and (wrapper := above.closest(_WRAPPERS)) is not None:
        outermost = wrapper
    if outermost is not element and len(outermost.find_all("math", limit=2)) > 1:
        outermost = element
    if math is not None:
        tex = element.attr("data-latex") or _tex_of(math)
    elif (stating := element.closest(_STATES_TEX)) is not None and line(stating) == line(element):
        tex = next(filter(None, map(stating.attr, _TEX_ATTRIBUTES)), "")
    elif (drawing := element.select_one(_DRAWING)) is not None:
        tex = drawing.attr("data-latex") or _tex_of(to_mathml(element))
    else:
        tex = _undelimited(element.text)[0]
    if tex.strip():
        parts = [part for part in (outermost, element, math) if part is not None]
        displayed = any(part.matches(_DISPLAYED) for part in parts)
        named = [outermost.attr("id") or "", element.attr("id") or ""]
        outermost.replace_with(*targets(dict.fromkeys(named)), _formula(tex, displayed))


def _tex_of(math: Element) -> str:
    source = math.select_one("annotation[encoding$=tex i]")
    if tex := (source.text if source is not None else math.attr("alttext") or math.attr("data-latex")):
        return tex
    from .mathml import to_tex

    return to_tex(math)


def _replace_raw(element: Element) -> None:
    """TeX that a script would typeset, or an image of a formula with the TeX as its alt text."""
    image = element if element.tag == "img" else element.find("img")
    number = element.select_one(".eqno")
    label = line(number.extract()).rstrip("¶#") if number is not None else ""
    source = element.text.strip()
    if image is not None and not source:
        tex, displayed = _undelimited(image.attr("alt") or "")
    elif _DELIMITED.fullmatch(source) or source.startswith("\\begin{"):
        tex, displayed = _undelimited(source)
    elif _is_bare_tex(element, source):
        tex, displayed = source, False
    else:
        return
    if tex:
        formula = _formula(
            tex + (rf" \tag{{{label.strip('()')}}}" if label else ""), displayed or element.matches(_DISPLAYED)
        )
        element.replace_with(*targets([element.attr("id") or "", *ids_within(element)]), formula)


def _is_bare_tex(element: Element, source: str) -> bool:
    if element.find(True) is not None or "$" in source:
        return False
    return element.matches(".math.inline, .math.display, .math-inline, .math-display") or (
        element.has_class("math") and any(sign in source for sign in "\\^_")
    )


def _undelimited(source: str) -> tuple[str, bool]:
    match = _DELIMITED.fullmatch(source.strip())
    return (match[2], match[1] in ("$$", "\\[")) if match else (source, False)


def _formula(tex: str, displayed: bool) -> Element:
    tex = tex.strip()
    if match := _STYLE_WRAPPER.fullmatch(tex):
        tex = match[1].strip()
    return Element("math", {"data-tex-source": "", "display": "block" if displayed else "inline"}, [Text(tex)])
