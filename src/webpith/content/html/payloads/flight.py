"""React Server Components: the "flight" rows that Next.js pushes from its scripts."""

import re
from html import escape
from typing import Any

from turbohtml import Element

from webpith.content.html.metadata import load_json
from webpith.content.patterns import pattern

from .budget import MAX_DATA, Output
from .rich_text import code_block

_ROW = pattern(rb"([0-9a-f]{0,8}):(?:T([0-9a-f]{1,8}),)?")
_REFERENCE = pattern(r"\$[L@]?([0-9a-f]{1,8})((?::[^:]+)*)")
_TAG = pattern(r"[a-z][a-z0-9-]{0,30}")
_MAX_ROWS = 50_000
_NOT_CONTENT = ("script", "style", "link", "meta", "title", "svg", "head", "noscript", "template")
_OTHER_STATES = ("notFound", "forbidden", "unauthorized", "error", "loading", "fallback", "template", "G")
_ATTRIBUTES = ("href", "src", "alt", "id", "start", "role", "colSpan", "rowSpan", "data-language", "aria-controls")
_VOID = ("br", "hr", "img", "input")

Rows = dict[str, Any]


def rows(scripts: list[Element]) -> Rows:
    """The stream's rows by id. A row can be split over several scripts, and a text row is measured in bytes."""
    pieces = []
    for script in scripts:
        for call in script.text.split("__next_f.push(")[1:]:
            pushed = load_json(call[: call.rfind("]") + 1])
            if isinstance(pushed, list) and len(pushed) == 2 and pushed[0] == 1 and isinstance(pushed[1], str):
                pieces.append(pushed[1])
    stream = "".join(pieces).encode()[:MAX_DATA]
    found: Rows = {}
    position = 0
    while position < len(stream) and len(found) < _MAX_ROWS:
        row = _ROW.match(stream, position)
        if row and row[2]:
            position = row.end() + int(row[2], 16)
            found[row[1].decode()] = _Text(stream[row.end() : position].decode(errors="replace"))
            continue
        end = stream.find(b"\n", position)
        position = len(stream) if end < 0 else end + 1
        if row and stream[row.end() : row.end() + 1] in (b"[", b"{", b'"'):
            found[row[1].decode()] = load_json(stream[row.end() : position].decode(errors="replace"))
    return found


class _Text(str):
    """A text row, in which a leading `$` is only a dollar sign."""


def _is_element(value: Any) -> bool:
    return isinstance(value, list) and len(value) > 3 and value[0] == "$" and isinstance(value[3], dict)


def to_html(table: Rows) -> str:
    tree = _Tree(table)
    for name in sorted(table, key=lambda name: name != "0"):
        tree.write(f"${name}", 0, is_child=False)
    return tree.output.html()


class _Tree:
    def __init__(self, table: Rows) -> None:
        self._rows = table
        self._seen: set[str] = set()
        self._open: set[str] = set()
        self.output = Output()

    def write(self, value: Any, depth: int, is_child: bool) -> None:
        """Write elements wherever they are found, and strings where they are an element's children."""
        if not self.output.allows(depth):
            return
        if isinstance(value, str):
            self._write_string(value, depth, is_child)
        elif _is_element(value):
            self._write_element(value[1], value[3], depth)
        elif isinstance(value, list):
            for item in value:
                self.write(item, depth + 1, is_child)
        elif isinstance(value, dict):
            for key, item in value.items():
                if key in _OTHER_STATES:
                    with self.output.discarded():  # so that its rows do not count as unreferenced later
                        self.write(item, depth + 1, False)
                else:
                    self.write(item, depth + 1, False)
        elif is_child and type(value) in (int, float):
            self.output.add(str(value))

    def _write_string(self, value: str, depth: int, is_child: bool) -> None:
        if isinstance(value, _Text) or not value.startswith("$") or value.startswith("$$"):
            if is_child:
                self.output.add(escape(value if isinstance(value, _Text) else value.removeprefix("$")))
        elif _REFERENCE.fullmatch(value):
            target = _follow(self._rows, value)
            if not isinstance(target, str):
                name = value.lstrip("$L@")
                if name in self._seen and (not is_child or name in self._open):
                    return
                self._seen.add(name)
                self._open.add(name)
            self.write(target, depth + 1, is_child)
            self._open.discard(value.lstrip("$L@"))

    def _write_element(self, kind: Any, props: dict[str, Any], depth: int) -> None:
        add = self.output.add
        tag = kind if isinstance(kind, str) and _TAG.fullmatch(kind) else self._tag_of_component(props)
        if tag in _NOT_CONTENT:
            return
        tag = "div" if tag in ("html", "body") else tag
        if tag:
            attributes = {name: props.get(name) for name in _ATTRIBUTES} | {"class": props.get("className")}
            if isinstance(props.get("style"), dict):
                rules = ";".join(f"{name}:{value}" for name, value in props["style"].items())
                attributes["style"] = re.sub("(?<=[a-z])(?=[A-Z])", "-", rules)
            given = ((name, value) for name, value in attributes.items() if type(value) in (str, int))
            add(
                f"<{tag}" + "".join(f' {name}="{escape(str(value))}"' for name, value in given if value != "$undefined")
            )
            add(" hidden>" if props.get("hidden") is True else ">")
        if isinstance(raw := props.get("dangerouslySetInnerHTML"), dict):
            add(self._string(raw.get("__html")))
        if not tag:
            self._write_props(props)
        self.write(props.get("children"), depth + 1, True)
        self.write({key: value for key, value in props.items() if key != "children"}, depth, False)
        if tag and tag not in _VOID:
            add(f"</{tag}>")

    def _tag_of_component(self, props: dict[str, Any]) -> str:
        if isinstance(props.get("href"), str):
            return "a"
        return "img" if isinstance(props.get("src"), str) and "alt" in props else ""

    def _write_props(self, props: dict[str, Any]) -> None:
        """A client component's own markup is unknown, but some of its props are plainly content."""
        label = self._string(props.get("title") or props.get("label"))
        if label and props.get("children"):
            self.output.add(f"<p><b>{escape(label)}</b></p>")
        if (code := self._string(props.get("code"))) and not props.get("children") and re.search(r"\s", code):
            self.output.add(code_block(code, self._string(props.get("language") or props.get("lang"))))

    def _string(self, value: Any) -> str:
        if isinstance(value, str) and value.startswith("$"):
            value = value[1:] if value.startswith("$$") else _follow(self._rows, value)
        return value if isinstance(value, str) else ""


def _follow(table: Rows, reference: str) -> Any:
    """Resolve `$5`, `$L5`, or a path such as `$5:props:children:0`."""
    match = _REFERENCE.fullmatch(reference[:500])
    value = table.get(match[1]) if match else None
    for step in match[2].split(":")[1:] if match else ():
        if step == "props" and isinstance(value, list) and _is_element(value):
            value = value[3]
        elif isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def component_data(table: Rows) -> list[Any]:
    """The props handed to client components, with text rows filled in: an article may be one string among them."""
    components = []
    stack = [row for row in table.values() if isinstance(row, list | dict)][::-1]
    while stack:
        value = stack.pop()
        if _is_element(value) and str(value[1]).startswith("$"):
            components.append(value[3])
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            if isinstance(item, list | dict):
                stack.append(item)
            elif isinstance(item, str) and item.startswith("$") and isinstance(text := table.get(item[1:]), _Text):
                value[key] = text
    return [{key: props[key] for key in props if key not in ("children", *_OTHER_STATES)} for props in components]
