"""Where each value of a JSON or YAML file stands in its text, so that it can be given as it is written."""

import json
import re
from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from webpith.content.strings import without_surrogates

MAX_DEPTH = 100

Kind = Literal["object", "array", "scalar"]

_KINDS: dict[str, Kind] = {"{": "object", "[": "array"}
_BETWEEN_VALUES = re.compile(r"[ \t\r\n]*+[,:]?[ \t\r\n]*+")
# Only where a value ends is wanted, so objects are dropped as they are read and numbers are not converted.
_skip_json = json.JSONDecoder(object_hook=len, parse_int=len, parse_float=len, strict=False).raw_decode


class Node(Struct, gc=False):
    """A value: text[start:end]."""

    key: str
    """In an array, the index."""
    key_start: int
    start: int
    end: int
    kind: Kind
    parsed: "list[Node] | None" = None
    """YAML's children. JSON's are read when they are asked for."""
    scalar: str = ""
    """What a YAML scalar says, without quotes and folding."""
    alias_of: "Node | None" = None


def children(text: str, node: Node) -> Iterator[Node]:
    if node.parsed is not None:
        yield from node.parsed
    elif node.kind != "scalar":
        yield from _json_values(text, node.start + 1, node.end - 1, has_keys=node.kind == "object")


def parse_json(text: str) -> Node:
    """Several values, as in JSON Lines, are an array. Raises ValueError."""
    try:
        return _root(list(_json_values(text, 0, len(text), has_keys=False)))
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _json_values(text: str, position: int, end: int, *, has_keys: bool) -> Iterator[Node]:
    def next_token(after: int) -> int:
        return gap.end() if (gap := _BETWEEN_VALUES.match(text, after)) else after

    index = 0
    while (key_start := next_token(position)) < end:
        key, start = str(index), key_start
        if has_keys:
            key, position = _skip_json(text, key_start)
            start = next_token(position)
        position = _skip_json(text, start)[1]
        yield Node(without_surrogates(key), key_start, start, position, _KINDS.get(text[start], "scalar"))
        index += 1


def parse_yaml(text: str) -> Node:
    """Several documents are an array. No tag is acted on, and no alias is expanded. Raises ValueError."""
    import yaml

    documents: list[Node] = []
    open_nodes = [(Node("", 0, 0, 0, "array"), documents)]
    anchors: dict[str, Node] = {}
    kinds: dict[type, Kind] = {yaml.MappingStartEvent: "object", yaml.SequenceStartEvent: "array"}
    try:
        for event in yaml.parse(text, yaml.CBaseLoader):
            assert event.start_mark and event.end_mark
            start, end = event.start_mark.index, event.end_mark.index
            if isinstance(event, yaml.CollectionEndEvent):
                node, inner = open_nodes.pop()
                # A block ends where the next token starts, which is past any comments on what follows.
                node.end = end if start < end else inner[-1].end
                node.parsed = _paired(inner) if node.kind == "object" else inner
            elif isinstance(event, yaml.NodeEvent):
                siblings = open_nodes[-1][1]
                node = Node(str(len(siblings)), start, start, end, kinds.get(type(event), "scalar"))
                siblings.append(node)
                if isinstance(event, yaml.AliasEvent):
                    node.alias_of = anchors.get(event.anchor or "")
                elif event.anchor:
                    anchors[event.anchor] = node
                if isinstance(event, yaml.ScalarEvent):
                    node.scalar = event.value
                elif node.kind != "scalar":
                    open_nodes.append((node, []))
                    if len(open_nodes) > MAX_DEPTH:
                        raise ValueError("it is nested too deeply")
    except yaml.YAMLError as error:
        raise ValueError(str(error)) from None
    return _root(documents)


def _paired(keys_and_values: list[Node]) -> list[Node]:
    values = keys_and_values[1::2]
    for key, value in zip(keys_and_values[::2], values, strict=True):
        value.key, value.key_start = (key.alias_of or key).scalar, key.start
    return values


def _root(values: list[Node]) -> Node:
    if not values:
        raise ValueError("it is empty")
    return values[0] if len(values) == 1 else Node("", 0, values[0].start, values[-1].end, "array", values)


def members(text: str, node: Node) -> dict[str, Node]:
    """The children by key, with YAML's aliases followed and the keys that `<<` merges in."""
    found: dict[str, Node] = {}
    visited = {id(node)}
    sources = [node]
    while sources:
        source = sources.pop()
        for child in children(text, source):
            value = child.alias_of or child
            if child.key == "<<" and source.parsed is not None:
                merged = [item.alias_of or item for item in value.parsed or ()] if value.kind == "array" else [value]
                sources += [item for item in reversed(merged) if id(item) not in visited]
                visited.update(map(id, merged))
            elif source is node or child.key not in found:
                found[child.key] = value
    return found
