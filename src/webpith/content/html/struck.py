"""Give struck-out text one form: a `<del>` within a line, which markdown can write as `~~`."""

from turbohtml import Element, Node, Text

from .tree import HEADINGS, line, parent

_STRUCK_TAGS = ("del", "s", "strike")
_CODE = "code, kbd, tt, samp"
_BLOCKS = f"p, div, li, dt, dd, td, th, pre, blockquote, section, figure, {HEADINGS}"


def mark_struck(body: Element, styled: list[Element]) -> None:
    """`styled` are the elements that a style strikes out."""
    for element in dict.fromkeys([*body.iter_elements(_STRUCK_TAGS), *styled]):
        if element.closest("pre") is not None:
            if element.tag in ("pre", "code"):
                element.wrap_children(Element("del"))
            else:
                element.tag = "del"
        elif (code := element.closest(_CODE)) is not None and line(code) == line(element):
            if element is not code:
                element.tag = "span"
            _strike(code)
        elif element.select_one(_BLOCKS) is not None:
            _strike_each_run(element)
        elif element.tag not in _STRUCK_TAGS:
            element.wrap_children(Element("del"))


def _strike_each_run(element: Element) -> None:
    if element.tag in _STRUCK_TAGS:
        element.tag = "div"
    if (above := parent(element)) is not None and above.closest("[data-struck]") is not None:
        return
    element.attrs["data-struck"] = ""
    runs = [node for node in element.descendants if type(node) is Text and node.data.strip()]
    for run in dict.fromkeys((parent(run) or element).closest(_CODE) or run for run in runs):
        _strike(run)


def _strike(node: Node) -> None:
    if node.parent is not None:
        node.wrap(Element("del"))
