"""Recognise an API spec, and bring it to the one compact form that is searched."""

import re
from contextlib import suppress
from decimal import Decimal

import msgspec
from msgspec import Raw

from .nodes import MAX_DEPTH, Node, members, parse_yaml

_VERSION = re.compile(r"""(?:openapi|swagger)["']?\s*:\s*["']?[23]""")
_JSON_LITERAL = re.compile(r"true|false|null|-?(?:0|[1-9]\d{0,30})(?:\.\d+)?(?:[eE][-+]?\d{1,3})?")
_OTHER_SPELLINGS = {"True": "true", "TRUE": "true", "False": "false", "FALSE": "false", "~": "null", "": "null"}
_MOST_GROWTH = 10  # by aliases, each of which is written out

decode_spec = msgspec.json.Decoder(float_hook=Decimal).decode
_decode_object = msgspec.json.Decoder(dict[str, Raw]).decode


def compact_spec(text: str, *, is_yaml: bool) -> bytes:
    """JSON without spaces and shared examples. Empty unless the text is a spec that parses."""
    if not _VERSION.search(text):
        return b""
    with suppress(ValueError, ArithmeticError, RecursionError):
        spec = _decode_object(_yaml_as_json(text) if is_yaml else text)
        if spec.keys() & {"openapi", "swagger"} and spec.keys() & {"paths", "webhooks"}:
            with suppress(KeyError, ValueError):
                components = _decode_object(spec["components"])
                spec["components"] = Raw(msgspec.json.encode(components | {"examples": {}}))
            compact = msgspec.json.format(msgspec.json.encode(spec), indent=-1)
            decode_spec(compact)  # raises now, while the file can still be taken for plain data
            return compact
    return b""


def _yaml_as_json(text: str) -> bytes:
    """As in YAML 1.2, `no` and `2027-01-02` are text."""
    room = _MOST_GROWTH * len(text) + 1_000_000

    def convert(node: Node, depth: int) -> object:
        nonlocal room
        room -= len(node.scalar) + len(node.key) + 10
        if room < 0 or depth > MAX_DEPTH:
            raise ValueError("its aliases multiply")
        if node.kind == "scalar":
            literal = _OTHER_SPELLINGS.get(node.scalar, node.scalar)
            is_plain = text[node.start : node.end].rpartition(" ")[2] == node.scalar
            return Raw(literal) if is_plain and _JSON_LITERAL.fullmatch(literal) else node.scalar
        inner = {key: convert(child, depth + 1) for key, child in members(text, node).items()}
        return inner if node.kind == "object" else list(inner.values())

    return msgspec.json.encode(convert(parse_yaml(text), 0))
