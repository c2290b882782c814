"""TypeScript's declarations, and JavaScript with its JSDoc comments."""

import posixpath
import re
import textwrap
from collections import defaultdict
from collections.abc import Iterator

import tree_sitter_typescript
from tree_sitter import Node

from .model import Definition, Kind, Module, Reference
from .syntax import children_of, field, line_of, parse_tree, signature_of, text_of

_FUNCTIONS = {"function_signature", "function_declaration", "generator_function_declaration", "function_expression"}
_FUNCTIONS |= {"method_signature", "method_definition", "abstract_method_signature", "arrow_function"}
_CLASSES = {"class_declaration", "abstract_class_declaration", "class", "interface_declaration", "enum_declaration"}
_PROPERTIES = {"property_signature", "public_field_definition", "enum_assignment"}
_CALLS = {"call_signature": "()", "construct_signature": "constructor"}
_WRAPPERS = {"type_annotation", "intersection_type", "union_type", "parenthesized_type", "type_query", "generic_type"}
_WRAPPERS |= {"class_heritage", "extends_clause", "extends_type_clause"}
_NAMES = {"identifier", "type_identifier", "nested_type_identifier", "member_expression", "nested_identifier"}
_SAME_MEMBERS = re.compile(r"(?:Partial|Readonly|Required|Omit)<")
_DEEPEST = 6


def module_key(path: str) -> str:
    """The same for `lib/index.d.ts`, `lib/index.js` and `lib`."""
    stem = re.sub(r"(?:\.d)?\.[cm]?[jt]s$", "", posixpath.normpath(path))
    return re.sub(r"(?:^|/)index$|^\.$", "", stem)


def parse_javascript(path: str, text: str, package: str) -> list[Module]:
    root = parse_tree(tree_sitter_typescript.language_typescript(), text.encode())
    reader = _Reader(path, package, Module(module_key(path)))
    reader.read(root.named_children)
    return reader.modules


class _Reader:
    """Collects the declarations of a file, or of one `declare module` block."""

    def __init__(self, path: str, package: str, module: Module) -> None:
        self.path, self.package, self.module = path, package, module
        self.modules = [module]
        self.is_declaration = bool(re.search(r"\.d\.[cm]?ts$", path))
        self.lists_exports = False
        self.defined: dict[str, Definition] = {}
        self.listed_in: defaultdict[str, dict[str, str]] = defaultdict(dict)  # each namespace's `export { … }`

    def read(self, statements: list[Node]) -> None:
        self._block(statements, "")
        self.module.exports |= self.listed_in[f"{self.module.exports.get('=')}."]
        if self.is_declaration and not self.lists_exports:  # then TypeScript exports every declaration
            self.module.exports |= {name: name for name in self.defined if "." not in name}

    def _block(self, nodes: list[Node], scope: str) -> None:
        doc = ""
        for node in nodes if scope.count(".") < _DEEPEST else ():
            if node.type == "comment":
                comment = text_of(node)
                doc = _comment_text(comment) if comment.startswith("/**") else doc
            elif node.type != "decorator":
                self._statement(node, scope, doc)
                doc = ""

    def _statement(self, node: Node, scope: str, doc: str) -> list[str]:
        """Returns the names that it declares."""
        kind, inner = node.type, node.named_children
        if kind == "export_statement":
            self._export(node, scope, doc)
        elif kind == "import_statement":
            self._import(node)
        elif kind == "import_alias":
            self.module.imports[text_of(inner[0])] = Reference(self.module.key, text_of(inner[-1]))
            return [text_of(inner[0])]
        elif kind in ("ambient_declaration", "expression_statement") and inner:
            if inner[0].type == "statement_block":  # declare global
                self._other_module(Module("globalThis", "globalThis"), inner[0].named_children, doc, node)
            return self._statement(inner[0], scope, doc)
        elif kind in ("module", "internal_module"):
            return self._namespace(node, scope, doc)
        elif kind in ("lexical_declaration", "variable_declaration"):
            keyword = f"{text_of(node.children[0])} "
            return [self._value(each, scope, doc, keyword) for each in inner if each.type == "variable_declarator"]
        elif kind in _PROPERTIES or kind == "type_alias_declaration":
            return [self._value(node, scope, doc)]
        elif kind in _FUNCTIONS or kind in _CALLS:
            name = _CALLS.get(kind) or field(node, "name") or "default"
            self._define(node, scope, name, "function", signature_of(node, node.child_by_field_name("body")), doc)
            return [name]
        elif kind in _CLASSES:
            name, body = field(node, "name") or "default", node.child_by_field_name("body")
            heritage = [each for each in inner if each.type in ("class_heritage", "extends_type_clause")]
            definition = self._define(node, scope, name, "class", signature_of(node, body), doc)
            definition.bases += [text_of(base) for each in heritage for base in _types(each) if base.type in _NAMES]
            self._block(children_of(node, "body"), f"{scope}{name}.")
            return [name]
        elif kind == "property_identifier":  # an enum's member
            self._define(node, scope, text_of(node), "value", text_of(node), doc)
        elif kind == "assignment_expression" and (value := node.child_by_field_name("right")):
            self._assignment(node, value, doc)
        return []

    def _assignment(self, node: Node, value: Node, doc: str) -> None:
        """How CommonJS exports a name, and how older code gives a class its methods."""
        target = field(node, "left")
        name = re.sub(r"^(?:module\.)?exports\b\.?|prototype\.", "", target)
        if re.match(r"(?:module\.)?exports\b", target) and "." not in name:
            self.module.exports[name or "="] = text_of(value) if value.type == "identifier" else name
        if doc and value.type != "identifier" and re.fullmatch(r"[\w$.]+", name):
            self._define(node, "", name, "function", signature_of(node, value.child_by_field_name("body")), doc)

    def _define(self, node: Node, scope: str, name: str, kind: Kind, signature: str, doc: str) -> Definition:
        """A name that is declared again gains an overload, or more members."""
        name, is_deprecated = name.strip("\"'"), "@deprecated" in doc
        definition = self.defined.get(scope + name)
        if definition is None:
            definition = Definition(scope + name, kind, [], "", self.path, line_of(node), deprecated=is_deprecated)
            definition.private = name.startswith(("_", "#")) and name != "_"
            definition.private |= signature.startswith(("private ", "protected ")) or bool(
                re.search("@internal|@private", doc)
            )
            definition.lends_doc = not self.is_declaration
            self.module.definitions.append(self.defined.setdefault(scope + name, definition))
        elif definition.kind == "module" and kind != "module":  # a namespace only adds to a class or function
            definition.kind, definition.line = kind, line_of(node)
        if signature and signature not in definition.signatures:
            definition.signatures.append(signature)
            definition.deprecated &= is_deprecated
        if doc not in definition.doc and not doc.startswith("@see"):
            definition.doc = f"{definition.doc}\n\n{doc}".strip()
        return definition

    def _value(self, node: Node, scope: str, doc: str, keyword: str = "") -> str:
        """A variable, property or type alias. The members of an object type become definitions of their own."""
        name, value = field(node, "name"), node.child_by_field_name("value")
        if not re.match(r"[\w$#\"']", name) or (value and text_of(value).startswith("require(")):
            return ""
        typed = value if node.type == "type_alias_declaration" else node.child_by_field_name("type")
        parts = list(_types(typed)) if typed else []
        objects = [part for part in parts if part.type == "object_type"]
        body = value and (value.child_by_field_name("body") or (value if value.type == "object" else None))
        if objects and "/*" in text_of(node):
            body = objects[0]
        signature = keyword + signature_of(node, body) + (" { … }" if body else "")
        definition = self._define(node, scope, name, "value", signature, doc)
        definition.bases += [text_of(part) for part in parts if part.type in _NAMES]
        for members in objects:
            self._block(members.named_children, f"{definition.name}.")
        return name

    def _namespace(self, node: Node, scope: str, doc: str) -> list[str]:
        name, statements = field(node, "name"), children_of(node, "body")
        if name.startswith(("'", '"')):
            target = self._reference(name)
            public_name = "" if name[1] == "." else name.strip("\"'").removeprefix("node:")
            # What it adds to another package must not pass for that package.
            key = f"added to {target.module}" if target.module.startswith("npm:") else target.module
            is_addition = not public_name or (not target.package and self.package != "node")
            self._other_module(Module(key, public_name, is_addition=is_addition), statements, doc, node)
            return []
        if statements:
            definition = self._define(node, scope, name, "module", "", doc)
            self._block(statements, f"{definition.name}.")
        return [name]

    def _other_module(self, module: Module, statements: list[Node], doc: str, node: Node) -> None:
        if doc:
            module.definitions.append(Definition("", "module", [], doc, self.path, line_of(node)))
        reader = _Reader(self.path, self.package, module)
        reader.read(statements)
        self.modules += reader.modules

    def _reference(self, quoted: str, name: str = "") -> Reference:
        target = quoted.strip("\"'").removeprefix("node:")
        if target.startswith("."):
            return Reference(module_key(posixpath.join(posixpath.dirname(self.path), target)), name)
        if f"{target}/".startswith(f"{self.package}/"):
            return Reference(module_key(target.removeprefix(self.package).lstrip("/") or "."), name)
        package = "/".join(target.split("/")[: 2 if target.startswith("@") else 1])
        return Reference(target if self.package == "node" else f"npm:{target}", name, package)

    def _import(self, node: Node) -> None:
        source, imports = field(node, "source"), self.module.imports
        for clause in node.named_children:
            if clause.type == "import_require_clause":
                imports[text_of(clause.named_children[0])] = self._reference(field(clause, "source"), "=")
            for part in clause.named_children if clause.type == "import_clause" else ():
                if part.type == "identifier":
                    imports[text_of(part)] = self._reference(source, "default")
                elif part.type == "namespace_import":
                    imports[text_of(part.children[-1])] = self._reference(source)
                else:
                    imports |= {new: self._reference(source, old) for old, new in _specifiers(part)}

    def _export(self, node: Node, scope: str, doc: str) -> None:
        module, source = self.module, field(node, "source")
        words = [child.type for child in node.children]
        inner = node.child_by_field_name("declaration") or node.child_by_field_name("value")
        if inner and inner.type not in _NAMES:
            names = filter(None, self._statement(inner, scope, doc))
            module.exports |= {"default" if "default" in words else name: name for name in names if not scope}
        elif scope or "namespace" in words:
            self.listed_in[scope] |= {new: old for clause in node.named_children for old, new in _specifiers(clause)}
            return
        elif source and "*" in words:
            module.stars.append(self._reference(source))
        elif "default" in words or "=" in words:
            self.lists_exports = True
            module.exports["=" if "=" in words else "default"] = text_of(node.named_children[-1])
        for clause in node.named_children:
            is_namespace = clause.type == "namespace_export"
            self.lists_exports |= clause.type == "export_clause"
            for old, new in [("", text_of(clause.children[-1]))] if is_namespace else _specifiers(clause):
                module.exports[new] = f"exported {new}" if source else old  # such a name hides no local one
                if source:
                    module.imports[f"exported {new}"] = self._reference(source, old)


def _specifiers(clause: Node) -> list[tuple[str, str]]:
    """Each `old as new` between braces."""
    named = (each for each in clause.named_children if each.type.endswith("_specifier"))
    return [(field(each, "name"), field(each, "alias") or field(each, "name")) for each in named]


def _types(node: Node) -> Iterator[Node]:
    """The names and object types whose members a type has."""
    pending = [node]
    while pending:
        part = pending.pop()
        if part.type not in _WRAPPERS:
            yield part
        elif part.type == "generic_type" and _SAME_MEMBERS.match(text_of(part)):
            pending += part.named_children[-1].named_children[:1]
        else:
            pending += [child for child in reversed(part.named_children) if child.type != "type_arguments"]


def _comment_text(comment: str) -> str:
    """Without its margin: a star on each line, or else the indentation alone. Then a star begins a list item."""
    first, _, rest = comment[3:].removesuffix("*/").rstrip().partition("\n")
    rest = re.sub(r"(?m)^[ \t]*\* ?", "", rest) if rest.lstrip().startswith("*") else textwrap.dedent(rest)
    return f"{first.strip()}\n{rest}".strip()
