"""OpenAPI and Swagger: operations as the outline, as sections and as passages."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain
from urllib.parse import unquote

from msgspec.structs import replace

from webpith.content.passages import Budget, Passage, Question, View, terms
from webpith.content.passages.words import query_terms
from webpith.document import Document
from webpith.printable import counted, one_line

from .operations import METHODS, UNKNOWN_METHOD, Model, Operation, base_url, find_models, find_operations
from .schemas import Detail, Object, Schemas, as_object, as_text
from .spec_json import decode_spec
from .spec_search import best_items
from .tree import Tree, open_tree

_USUAL = Budget(2200)
_LARGEST = Budget(20_000)
# From the fullest down, each with the size up to which it is used. The last still has every parameter and field.
_DETAILS = (
    (Detail(None, None, depth=5, reply_depth=3, enum_values=200), _USUAL),
    (Detail(None, None, depth=3, reply_depth=1, enum_values=100), _USUAL),
    (Detail(None, None, depth=3, reply_depth=0, enum_values=40), _USUAL),
    (Detail(700, 160, depth=3, reply_depth=0, enum_values=30), _USUAL),
    (Detail(400, 80, depth=2, reply_depth=0, enum_values=20), _USUAL.scaled(2)),
    (Detail(400, 80, depth=1, reply_depth=0, enum_values=20), _LARGEST),
)
_MODEL_DETAILS = (_DETAILS[0], (Detail(None, None, depth=1, reply_depth=0, enum_values=1000), _LARGEST))
_METHOD_AND_PATH = re.compile(rf"(?:({'|'.join(METHODS)}|{UNKNOWN_METHOD}|webhook) +)?(\S+?)(?:: .*)?", re.I)


class Spec:
    """An API's description. Operations and schemas are put into words; any other part is cut from the file's text."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._spec: Object = decode_spec(document.spec_json)
        schemas = Schemas(self._spec)
        self._operations = find_operations(schemas)
        self._models = find_models(schemas)

    @cached_property
    def _tree(self) -> Tree | None:
        return open_tree(self._document)

    def outline(self, name: str, budget: Budget) -> View:
        """With summaries if they fit; else a line for each path; else every tag, with as many paths as fit."""
        if tree := self._tree_for(name):
            return tree.outline(name, budget)
        by_tag: dict[str, list[Operation]] = {}
        for operation in self._under(name) or self._operations:
            by_tag.setdefault(operation.tags[0], []).append(operation)
        info = as_object(self._spec.get("info"))
        head = [one_line(f"# {as_text(info.get('title'))} {as_text(info.get('version'))}")]
        head += [f"Base URL: {base}"] if (base := base_url(self._spec)) else []
        titles = [f"## {one_line(tag)} ({counted(len(group), 'operation')})" for tag, group in by_tag.items()]
        note = "section= takes an operation, a tag, a schema's name or a JSON Pointer; query= finds operations."
        room = budget.less("\n".join([*head, *titles]))
        for list_operations in (_with_summaries, _by_path):
            lists = [list_operations(group) for group in by_tag.values()]
            sizes = ["\n" + "\n".join(lines) for lines in lists]
            if room.holds("".join(sizes)):
                break
        else:
            lists = [
                share.less("\n").first_lines(lines) for share, lines in zip(room.divided(sizes), lists, strict=True)
            ]
            note = f"Not all operations fit max_chars. {note}"
        body = (line for title, lines in zip(titles, lists, strict=True) for line in (title, *lines))
        return View("\n".join(budget.first_lines([*head, *body])), None, [note])

    def part(self, name: str, offset: int, budget: Budget) -> View | None:
        name = name.strip().removeprefix("- ")
        if operations := self._named(name):
            return _show(operations, budget)
        if models := [model for model in self._models if model.name == name]:
            return _show(models, budget)
        if (tree := self._tree_for(name)) and (view := tree.part(name, offset, budget)):
            return view
        if self._under(name):
            return self.outline(name, budget)
        found = [model for model in self._models if model.name.casefold() == name.casefold()] or self._serving(name)
        return _show(found, budget) if found else None

    def answer(self, question: Question, name: str, budget: Budget) -> View | None:
        """The best operation or schema whole, and the next best by name."""
        within = (self._named(name) or self._under(name) or self._serving(name)) if name else []
        if not within and (tree := self._tree_for(name)):
            return tree.answer(question, name, budget)
        if not within and (named := self._named(question.text) or self._serving(question.text)):
            return _show(named, budget)
        if not within and (models := [model for model in self._models if model.name == question.text.strip()]):
            return _show(models, budget)
        items: Sequence[Operation | Model] = within or [*self._operations, *self._models]
        if not (found := best_items(items, question)):
            return None
        best = found[0]
        others = "".join(f"\n- {item.title}" for item in found[1:])
        others = f"\n\nAlso matching, for section=:{others}" if others and budget.scaled(0.25).holds(others) else ""
        view = _show([best], budget.less(others), frozenset(query_terms(question.text)).difference(terms(best.title)))
        view.content += others
        return view

    def passages(self) -> Iterator[Passage]:
        items: list[Operation | Model] = [*self._operations, *self._models]
        for item in items:
            lines = _USUAL.scaled(2).first_lines(item.describe(_DETAILS[-1][0]))
            yield Passage(0, 0, "\n".join(lines[1:]), (item.title,), item.anchor)

    def _tree_for(self, name: str) -> Tree | None:
        """The file's text, if the name is a path into it. A tag such as `security` is not taken for the key."""
        if any(name.strip() in operation.tags for operation in self._operations):
            return None
        first = re.match(r"[#$./]*([\w-]*)", name.strip())
        return self._tree if first and first[1] in self._spec else None

    def _named(self, name: str) -> list[Operation]:
        """By method and path, operationId or summary. Swagger UI and Redoc end a fragment with the operationId."""
        name = unquote(name.strip())
        method, path = _method_and_path(name)
        if found := [op for op in self._operations if op.path == path and op.name.startswith(method)]:
            return found
        ids = {name, re.sub(r"^#?(?:!?/[^/]+/|(?:tag/[^/]+/)?operation/)", "", name)} - {""}
        found = [operation for operation in self._operations if operation.text("operationId") in ids]
        return found or [op for op in self._operations if name and op.text("summary").casefold() == name.casefold()]

    def _under(self, name: str) -> list[Operation]:
        """Those with this tag, or below this path."""
        name = name.strip().casefold()
        tag = (
            re.sub(r"^(?:#*\s*(?:tag)?/?)| \(\d+ operations?\)$", "", name)
            if name.startswith(("#", "/", "tag/"))
            else name
        )
        found = [operation for operation in self._operations if unquote(tag) in map(str.casefold, operation.tags)]
        below = name.rstrip("/") + "/"
        return found or [op for op in self._operations if len(below) > 1 and op.path.casefold().startswith(below)]

    def _serving(self, name: str) -> list[Operation]:
        """Those whose path template fits an address with values filled in. Fixed segments beat parameters."""
        method, address = _method_and_path(name.strip())
        path = re.sub(r"^\w+://[^/]*|\?.*", "", address)
        base = re.sub(r"^\w+://[^/]*", "", base_url(self._spec).partition(",")[0]).rstrip("/")
        if "/" not in path:
            return []
        choices = [path.strip("/").split("/"), path.removeprefix(base).strip("/").split("/")]

        def fits(operation: Operation) -> bool:
            template = operation.path.strip("/").split("/")
            return operation.name.startswith(method) and any(
                len(segments) == len(template)
                and all(a == b or "{" in b for a, b in zip(segments, template, strict=True))
                for segments in choices
            )

        found = list(filter(fits, self._operations))
        best = min((operation.path for operation in found), key=lambda path: path.count("{"), default="")
        return [operation for operation in found if operation.path == best]


def _method_and_path(name: str) -> tuple[str, str]:
    found = _METHOD_AND_PATH.fullmatch(name)
    return ((found[1] or "").upper(), found[2]) if found else ("", "")


def _with_summaries(operations: list[Operation]) -> list[str]:
    return [f"- {operation.title}" for operation in operations]


def _by_path(operations: list[Operation]) -> list[str]:
    methods: dict[str, list[str]] = {}
    for operation in operations:
        methods.setdefault(operation.path, []).append(operation.name.partition(" ")[0])
    return [one_line(f"- {', '.join(names)} {path}") for path, names in methods.items()]


def _show(items: Sequence[Operation | Model], budget: Budget, asked_terms: frozenset[str] = frozenset()) -> View:
    """Each at the fullest detail that keeps it to the usual size."""
    share = budget.scaled(1 / len(items)).less("\n\n" if len(items) > 1 else "")
    texts, notes = [], []
    for item in items:
        details = _MODEL_DETAILS if isinstance(item, Model) else _DETAILS
        for detail, size in details:
            lines = item.describe(replace(detail, asked_terms=asked_terms))
            shown, is_whole = _take(lines, share.within(size))
            if is_whole:
                break
        texts.append(shown)
        if not is_whole:
            notes.append(f"{one_line(item.name)} is cut: raise max_chars, or read section={one_line(item.pointer)}.")
        elif detail is not details[0][0] and not notes:
            notes.append(f"Shortened. section= takes a schema's name, or {one_line(item.pointer)} for the source.")
    return View("\n\n".join(texts), None, notes)


def _take(lines: Iterator[str], budget: Budget) -> tuple[str, bool]:
    """The lines that fit, and whether they are all."""
    shown = budget.first_lines(chain(lines, [""]))
    is_whole = bool(shown) and not shown[-1]
    return "\n".join(shown).rstrip(), is_whole
