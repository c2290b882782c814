"""The operations and named schemas of an OpenAPI 3 or Swagger 2 spec, as markdown."""

from collections.abc import Iterator
from urllib.parse import quote

from msgspec import Struct

from webpith.content.passages import Passage
from webpith.printable import one_line

from .schemas import Detail, Object, Schemas, as_list, as_object, as_text
from .tree import pointer

METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
UNKNOWN_METHOD = "path"
"""Stands for the methods of a path that another file describes."""

_SEARCHED_CHARS = 400


class Model(Struct):
    """A schema with a name."""

    name: str
    pointer: str
    schema: object
    schemas: Schemas

    @property
    def title(self) -> str:
        return f"{one_line(self.name)}: schema"

    @property
    def anchor(self) -> str:
        return quote(self.name)

    def searchable(self) -> Passage:
        description = as_text(as_object(self.schema).get("description"))[:_SEARCHED_CHARS]
        return Passage(0, 0, f"{description} {self.schemas.field_names(self.schema)}", (f"{self.name} schema",))

    def describe(self, detail: Detail) -> Iterator[str]:
        yield f"## {self.name}"
        yield self.schemas.field("Schema", self.schema, [], detail).removeprefix("- ")
        yield from self.schemas.fields(self.schema, detail.depth, detail, set())


class Operation(Struct):
    """One method on one path, or a webhook."""

    method: str
    path: str
    """For a webhook, its name."""
    group: str
    """The spec's key that it stands under."""
    fields: Object
    path_fields: Object
    """What holds for all methods of the path."""
    schemas: Schemas

    @property
    def name(self) -> str:
        return f"{self.method.upper() if self.group == 'paths' else 'WEBHOOK'} {self.path}"

    @property
    def title(self) -> str:
        summary = one_line(self.text("summary") or self.text("description") or self.text("operationId"), 80)
        summary = summary or one_line(self._elsewhere)
        deprecated = " (deprecated)" if self.fields.get("deprecated") is True else ""
        return f"{one_line(self.name)}{summary and ': '}{summary}{deprecated}"

    @property
    def pointer(self) -> str:
        return pointer((self.group, self.path, self.method))

    @property
    def anchor(self) -> str:
        return quote(self.text("operationId") or self.name)

    @property
    def tags(self) -> list[str]:
        return [as_text(tag) for tag in as_list(self.fields.get("tags"))] or [self.group]

    @property
    def _elsewhere(self) -> str:
        return f"see {reference}" if (reference := as_text(self.fields.get("$ref"))) else ""

    def text(self, key: str) -> str:
        return as_text(self.fields.get(key) or self.path_fields.get(key))

    def searchable(self) -> Passage:
        """What it is for and what it takes. What it gives back is much alike among operations."""
        parameters = self._parameters()
        words = [self.text("summary"), self.name, self.text("description")[:_SEARCHED_CHARS]]
        words += [_name(parameter) for parameter in parameters if parameter.get("in") not in ("path", "body")]
        words += [self.schemas.field_names(schema) for _, schema in _contents(self._body(parameters))[:1]]
        above = " ".join([*self.tags, self.name, self.text("operationId")])
        return Passage(0, 0, " ".join(words), (above, self.text("summary") or self.text("operationId")))

    def describe(self, detail: Detail) -> Iterator[str]:
        shown: set[str] = set()
        yield f"## {self.name}"
        if self._elsewhere:
            yield f"It is described elsewhere: {self._elsewhere}"
            return
        deprecated = "Deprecated." if self.fields.get("deprecated") is True else ""
        identifier = self.text("operationId") and f"(operationId {self.text('operationId')})"
        if summary := " ".join(filter(None, (deprecated, self.text("summary"), identifier))):
            yield summary
        if description := self.text("description"):
            yield f"\n{detail.shorten(description, detail.description_chars)}"
        if access := "\n".join(self._access()):
            yield f"\n{access}"
        yield from self._request(detail, shown)
        if replies := as_object(self.fields.get("responses")):
            yield "\nResponses:"
        for status, reply in replies.items():
            if not status.startswith("x-"):
                yield from self._reply(status, self.schemas.resolve(reply)[0], detail, shown)

    def _parameters(self) -> list[Object]:
        """The operation's own replace those of its path."""
        listed = [*as_list(self.path_fields.get("parameters")), *as_list(self.fields.get("parameters"))]
        resolved = (self.schemas.resolve(parameter)[0] for parameter in listed)
        return list({(_name(parameter), as_text(parameter.get("in"))): parameter for parameter in resolved}.values())

    def _body(self, parameters: list[Object]) -> Object:
        in_body = (parameter for parameter in parameters if parameter.get("in") == "body")
        return self.schemas.resolve(self.fields.get("requestBody"))[0] or next(in_body, {})

    def _inherited_list(self, key: str) -> list[object]:
        return as_list(self.fields.get(key, self.schemas.spec.get(key)))

    def _access(self) -> Iterator[str]:
        base = base_url(self.fields) or base_url(self.path_fields) or base_url(self.schemas.spec)
        if base and self.group == "paths":
            yield f"Base URL: {base}"
        choices = []
        for choice in self._inherited_list("security"):
            needs = {name: ", ".join(map(as_text, as_list(scopes))) for name, scopes in as_object(choice).items()}
            choices.append(" and ".join(name + (scopes and f" ({scopes})") for name, scopes in needs.items()) or "none")
        if choices:
            yield f"Security: {' or '.join(choices)}"

    def _request(self, detail: Detail, shown: set[str]) -> Iterator[str]:
        parameters = self._parameters()
        if listed := [parameter for parameter in parameters if parameter.get("in") != "body"]:
            yield "\nParameters:"
        for parameter in listed:
            facts = [f"in {as_text(parameter.get('in')) or '?'}", *_required(parameter)]
            # Swagger 2 has the type and constraints on the parameter itself.
            schema = next((as_object(schema) for _, schema in _contents(parameter)), {})
            own = {key: value for key, value in parameter.items() if key != "required"}
            yield self.schemas.field(_name(parameter), schema | own, facts, detail)
            yield from self.schemas.fields(schema, detail.depth - 1, detail, shown, "  ")
        body = self._body(parameters)
        consumes = ", ".join(map(as_text, self._inherited_list("consumes")))
        for media_types, content in _contents(body) or ([("", body)] if body else []):
            facts = [*filter(None, [media_types or consumes]), *_required(body)]
            line = self.schemas.field("Body", content, facts, detail, as_text(body.get("description")))
            yield f"\n{line.removeprefix('- ')}"
            yield from self.schemas.fields(content, detail.depth, detail, shown)

    def _reply(self, status: str, reply: Object, detail: Detail, shown: set[str]) -> Iterator[str]:
        contents = _contents(reply)
        facts = [
            self.schemas.type_name(schema) + ("" if media_types in ("", "application/json") else f" as {media_types}")
            for media_types, schema in contents
        ]
        if headers := as_object(reply.get("headers")):
            facts.append(f"headers {', '.join(headers)}")
        description = " ".join(as_text(reply.get("description") or reply.get("type")).split())
        line = f"- {status} ({'; '.join(facts)})" if facts else f"- {status}"
        yield line + (description and f": {detail.shorten(description, detail.field_chars)}")
        for _, schema in contents[:1]:
            if detail.reply_depth:
                yield from self.schemas.fields(schema, detail.reply_depth, detail, shown, "  ")
            elif status.startswith("2") and (names := self.schemas.field_names(schema)):
                yield f"  - with {names}"


def find_operations(schemas: Schemas) -> list[Operation]:
    operations = []
    for group in ("paths", "webhooks", "x-webhooks"):
        for path, value in as_object(schemas.spec.get(group)).items():
            item = schemas.resolve(value)[0]
            methods = {key: schemas.resolve(item[key])[0] for key in item if key in METHODS}
            if "$ref" in item:
                methods[UNKNOWN_METHOD] = {"$ref": item["$ref"]}
            operations += [Operation(key, path, group, fields, item, schemas) for key, fields in methods.items()]
    return operations


def find_models(schemas: Schemas) -> list[Model]:
    places = {
        ("definitions",): schemas.spec.get("definitions"),
        ("components", "schemas"): as_object(schemas.spec.get("components")).get("schemas"),
    }
    return [
        Model(name, pointer((*path, name)), schema, schemas)
        for path, named in places.items()
        for name, schema in as_object(named).items()
    ]


def base_url(holder: Object) -> str:
    if servers := as_list(holder.get("servers")):
        return ", ".join(as_text(as_object(server).get("url")) for server in servers[:3])
    scheme = next(map(as_text, as_list(holder.get("schemes"))), "https")
    host = as_text(holder.get("host"))
    return (host and f"{scheme}://{host}") + as_text(holder.get("basePath"))


def _contents(holder: Object) -> list[tuple[str, object]]:
    """The schemas of a body, a reply or a parameter, each with the media types that share it."""
    if "schema" in holder:
        return [("", holder["schema"])]
    found: list[tuple[str, object]] = []
    for media_type, content in as_object(holder.get("content")).items():
        schema = as_object(content).get("schema")
        if found and found[-1][1] == schema:
            found[-1] = f"{found[-1][0]}, {media_type}", schema
        else:
            found.append((media_type, schema))
    return found


def _name(parameter: Object) -> str:
    return as_text(parameter.get("name") or parameter.get("$ref")) or "?"


def _required(holder: Object) -> list[str]:
    return ["required"] if holder.get("required") is True else []
