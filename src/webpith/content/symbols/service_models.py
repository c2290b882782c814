"""botocore's service models, from which boto3 makes its clients' methods when it runs."""

import html
import re

import msgspec
from msgspec import Struct

from .model import Definition, Module

_TYPES = {"structure": "dict", "map": "dict", "string": "str", "blob": "bytes", "timestamp": "datetime"}
_TYPES |= {"integer": "int", "long": "int", "double": "float", "boolean": "bool"}
_MARKUP = {"code": "`", "/code": "`", "/p": "\n\n", "li": "- "}
_WORD = re.compile(r"[A-Z]{2,}s$|[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*")
_ONE_WORD = re.compile("WhatsApp|PartiQL|iSCSI|HITs")  # botocore's own exceptions


class _Member(Struct, frozen=True):
    shape: str = ""
    documentation: str = ""


class _Shape(Struct):
    type: str = ""
    required: list[str] = []
    members: dict[str, _Member] = {}
    member: _Member = _Member()
    enum: list[str] = []


class _Operation(Struct):
    input: _Member = _Member()
    output: _Member = _Member()
    documentation: str = ""
    deprecated: bool = False


class _Service(Struct):
    operations: dict[str, _Operation]
    shapes: dict[str, _Shape]


def parse_service_model(path: str, text: str) -> list[Module]:
    """`path` ends in SERVICE/DATE/service-2.json."""
    service, name = msgspec.json.decode(text, type=_Service), path.split("/")[-3]
    module = Module(name, name)

    def shape_of(member: _Member) -> _Shape:
        return service.shapes.get(member.shape, _Shape())

    def described(key: str, member: _Member) -> str:
        shape = shape_of(member)
        keys, values = shape.members or shape_of(shape.member).members, shape.enum
        inside = f" Keys: {', '.join(keys)}." if keys else f" One of: {', '.join(values[:20])}." if values else ""
        return f"`{key}`: " + _plain(member.documentation).partition("\n")[0] + inside

    for title, operation in service.operations.items():
        words = _WORD.findall(_ONE_WORD.sub(lambda found: found[0].capitalize(), title))
        method, request = "_".join(words).lower(), shape_of(operation.input)
        parameters = [
            f"{key}: {_TYPES.get(kind := shape_of(member).type, kind)}{'' if key in request.required else ' = ...'}"
            for key, member in sorted(request.members.items(), key=lambda pair: pair[0] not in request.required)
        ]
        summary, _, details = _plain(operation.documentation).partition("\n\n")
        result = ", ".join(shape_of(operation.output).members)
        parts = [summary, result and f"Returns a dict with: {result}."]
        parts += [*(described(key, member) for key, member in request.members.items()), details]
        signature = f'client("{name}").{method}({", ".join(parameters)})'
        doc = "\n\n".join(filter(None, parts))
        module.definitions.append(Definition(method, "function", [signature], doc, path, 0, [], operation.deprecated))
        module.exports[method] = method
    return [module]


def has_operation(model: bytes, method: str) -> bool:
    """A quick look, without parsing the model."""
    name = re.escape(method.replace("_", "")).encode()
    return bool(re.search(rb'"name": ?"(?i:%s)",\s*"http"' % name, model))


def _plain(documentation: str) -> str:
    text = re.sub(r"<(/?\w+)[^<>]*>", lambda tag: _MARKUP.get(tag[1], ""), documentation)
    return html.unescape(re.sub(r"\n\n\s*", "\n\n", text)).strip()
