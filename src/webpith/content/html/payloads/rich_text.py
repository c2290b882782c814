"""Rich text stored as a tree: Contentful, Sanity, ProseMirror, Slate, Lexical, Editor.js, hast and mdast."""

import re
from html import escape
from itertools import groupby
from typing import Any

from webpith.content.patterns import pattern

from .budget import Output

_KIND_KEYS = ("tagName", "tag", "nodeType", "_type", "type")
_TAGS = {
    "paragraph": "p", "block": "p", "quote": "blockquote", "listitem": "li",
    "unorderedlist": "ul", "bulletlist": "ul", "bulletedlist": "ul", "list": "ul", "orderedlist": "ol",
    "numberedlist": "ol", "hyperlink": "a", "link": "a", "emphasis": "i", "inlinecode": "code", "delete": "del",
    "tablerow": "tr", "tablecell": "td", "tableheadercell": "th", "tableheader": "th",
    "hardbreak": "br", "linebreak": "br", "break": "br", "codeblock": "pre", "code": "pre", "image": "img",
}  # fmt: skip
_HTML_TAG = pattern(r"p|h[1-6]|[uod]l|li|d[td]|pre|code|[abis]|em|strong|del|su[bp]|table|t[rdh]|blockquote|br|img|div")
_MARKS = {
    "code": "code", "bold": "b", "strong": "b", "italic": "i", "em": "i", "strikethrough": "del",
    "strike-through": "del", "strike": "del", "subscript": "sub", "superscript": "sup",
}  # fmt: skip
_LEXICAL_MARKS = {1: "bold", 2: "italic", 4: "strikethrough", 16: "code", 32: "subscript", 64: "superscript"}

_Node = dict[str, Any]


def is_document(value: Any) -> bool:
    """Whether this is a list of blocks, one of them a paragraph."""
    return isinstance(value, list) and any(isinstance(node, dict) and _tag(node) == "p" for node in value[:20])


def to_html(blocks: Any) -> str:
    output = Output()
    _write(blocks, output, 0)
    return output.html()


def code_block(code: str, language: Any) -> str:
    return f'<pre data-language="{escape(language) if isinstance(language, str) else ""}">{escape(code)}</pre>'


def _fields(node: _Node) -> _Node:
    nested = [node[key] for key in ("attrs", "data", "props", "properties") if isinstance(node.get(key), dict)]
    return {key: value for fields in (node, *nested) for key, value in fields.items()}


def _tag(node: _Node) -> str:
    key = next((key for key in _KIND_KEYS if isinstance(node.get(key), str)), "")
    kind = re.sub("[-_]", "", node.get(key, "")[:40].lower())
    fields = _fields(node)
    if key.startswith("tag"):
        return kind if _HTML_TAG.fullmatch(kind) else ""
    if kind.startswith(("heading", "header")) or re.fullmatch("h[1-6]", str(node.get("style"))):
        level = re.search("[1-6]", f"{kind}{fields.get('level', '')}{fields.get('depth', '')}{node.get('style', '')}")
        return f"h{level[0] if level else 2}"
    if node.get("listItem"):
        return "li"
    if kind == "list" and (fields.get("ordered") or fields.get("style") == "ordered"):
        return "ol"
    return _TAGS.get(kind) or (kind if _HTML_TAG.fullmatch(kind) else "")


def _write(node: Any, output: Output, depth: int, definitions: _Node | None = None) -> None:
    """`definitions` are the marks, such as links, that a Sanity block defines for its spans."""
    if not output.allows(depth):
        return
    if isinstance(node, list):
        for tag, run in groupby(node, _list_tag):
            output.add(f"<{tag}>" if tag else "")
            for child in run:
                _write(child, output, depth + 1, definitions)
            output.add(f"</{tag}>" if tag else "")
    elif isinstance(node, str):
        output.add(escape(node))
    elif isinstance(node, dict):
        _write_node(node, output, depth, definitions or {})


def _list_tag(node: Any) -> str:
    """Sanity has no node for a list, only items that follow each other."""
    kind = node.get("listItem") if isinstance(node, dict) else None
    return "ol" if kind == "number" else "ul" if kind else ""


def _write_node(node: _Node, output: Output, depth: int, definitions: _Node) -> None:
    tag, fields = _tag(node), _fields(node)
    inner = next((fields[key] for key in ("content", "children", "value", "text", "code") if fields.get(key)), "")
    if tag == "pre" and isinstance(inner, str):
        output.add(code_block(inner, _language(fields)))
        return
    data = node.get("data")
    if isinstance(data, dict) and "items" in data:
        _write_editor_js(data, "ol" if tag == "ol" else "ul", output, depth + 1)
        return
    elements = [(tag, fields)] if tag else []
    elements += _marks(node, definitions)
    output.add("".join(_start_tag(*element) for element in elements))
    if isinstance(data, dict) and ("text" in data or (tag == "table" and "content" in data)):
        _write_editor_js(data, "ul", output, depth + 1)
    else:
        own = {str(mark.get("_key")): mark for mark in _listed(node.get("markDefs")) if isinstance(mark, dict)}
        _write(inner, output, depth + 1, own)
        _write([{"tag": "li", "children": [item]} for item in _listed(fields.get("items"))], output, depth + 1)
    output.add("".join(f"</{name}>" for name, _ in reversed(elements) if name not in ("br", "img")))


def _marks(node: _Node, definitions: _Node) -> list[tuple[str, _Node]]:
    """The tags that go around a run of text, each with its fields."""
    marks = [definitions.get(mark, mark) if isinstance(mark, str) else mark for mark in _listed(node.get("marks"))]
    said = [mark.get("type") if isinstance(mark, dict) else mark for mark in marks]
    if type(bits := node.get("format")) is int:
        said += (name for bit, name in _LEXICAL_MARKS.items() if bits & bit)
    links = [("a", _fields(mark)) for mark in marks if isinstance(mark, dict) and _tag(mark) == "a"]
    return links + [(tag, {}) for name, tag in reversed(_MARKS.items()) if name in said or node.get(name) is True]


def _start_tag(tag: str, fields: _Node) -> str:
    address = fields.get("href") or fields.get("uri") or fields.get("url") or fields.get("src")
    attributes = {"href" if tag == "a" else "src": address, "alt": fields.get("alt")}
    attributes["data-language"] = _language(fields)
    given = (f' {name}="{escape(value)}"' for name, value in attributes.items() if value and isinstance(value, str))
    return f"<{tag}{''.join(given)}>"


def _language(fields: _Node) -> Any:
    classes = (name for name in _listed(fields.get("className")) if str(name).startswith("language-"))
    stated = fields.get("language") or fields.get("lang") or fields.get("params")
    return stated or next(classes, "").removeprefix("language-")


def _write_editor_js(data: Any, list_tag: str, output: Output, depth: int) -> None:
    """Its strings are HTML: a block's text, a table's rows of cells, and a list's items, which may hold lists."""
    if not output.allows(depth):
        return
    fields = data if isinstance(data, dict) else {"text": data}
    content = fields.get("text") or fields.get("content")
    if isinstance(content, str):
        output.add(content)
    for row in _listed(content):
        output.add("<tr>" + "".join(f"<td>{cell}</td>" for cell in _listed(row) if isinstance(cell, str)) + "</tr>")
    if items := _listed(fields.get("items")):
        output.add(f"<{list_tag}>")
        for item in items:
            output.add("<li>")
            _write_editor_js(item, list_tag, output, depth + 1)
            output.add("</li>")
        output.add(f"</{list_tag}>")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
