"""Rust's items and doc comments."""

import re
from collections.abc import Iterator

import tree_sitter_rust
from tree_sitter import Node

from .model import Definition, Kind, Module, Reference
from .syntax import children_of, field, line_of, parse_tree, signature_of, text_of

_ROOT = "crate"
_KINDS: dict[str, Kind] = {"function_item": "function", "function_signature_item": "function"}
_KINDS |= dict.fromkeys(("struct_item", "enum_item", "union_item", "trait_item"), "class")
_KINDS |= dict.fromkeys(("type_item", "associated_type", "const_item", "static_item"), "value")
_KINDS |= dict.fromkeys(("field_declaration", "enum_variant"), "value")
_LEFT_OUT = re.compile(r"cfg\(test\)")
_RUST_EXAMPLE = re.compile(r"(?:rust|ignore|no_run|should_panic|compile_fail|edition\d+|[ ,])*+\n")
_HIDDEN_EXAMPLE_LINE = re.compile(r"^ *#(?: [^\n]*)?\n", re.M)
_DEEPEST = 12


def parse_rust(path: str, text: str, crate: str) -> list[Module]:
    key = re.sub(r"(?:/lib|/mod)?\.rs$", "", re.sub(r"^(?:src/)?", f"{_ROOT}/", path)).replace("/", ".")
    reader = _Reader(path, crate.replace("-", "_"))
    reader.items(parse_tree(tree_sitter_rust.language(), text.encode()).named_children, reader.module(key))
    return reader.modules


class _Reader:
    """Collects the items of a file, which may hold inline modules."""

    def __init__(self, path: str, crate: str) -> None:
        self.path, self.crate = path, crate
        self.modules: list[Module] = []
        self.lines_above = 0  # of the macro's body that is being read
        self.depth = 0

    def module(self, key: str) -> Module:
        self.modules.append(Module(key, self.crate if key == _ROOT else ""))
        return self.modules[-1]

    def items(self, nodes: list[Node], module: Module, scope: str = "", all_public: bool = False) -> None:
        self.depth += 1
        outer: list[str] = []
        inner: list[str] = []
        attributes = ""
        for node in nodes if self.depth < _DEEPEST else ():
            if node.type.endswith("_comment"):
                if comment := node.child_by_field_name("doc"):
                    (inner if node.child_by_field_name("inner") else outer).append(text_of(comment).removeprefix(" "))
            elif node.type == "attribute_item":
                attributes += text_of(node)
            else:
                if not _LEFT_OUT.search(attributes):
                    is_public = all_public or (bool(node.children) and text_of(node.children[0]) == "pub")
                    is_public &= "doc(hidden)" not in attributes
                    self._item(node, module, scope, _doc(outer), attributes, is_public)
                outer, attributes = [], ""
        if inner:
            module.definitions.append(Definition("", "module", [], _doc(inner), self.path, 1))
        self.depth -= 1

    def _item(self, node: Node, module: Module, scope: str, doc: str, attributes: str, is_public: bool) -> None:
        name, body = field(node, "name"), node.child_by_field_name("body")
        if node.type == "use_declaration":
            for path, alias in _used(node.child_by_field_name("argument"), []):
                target = _reference(module.key, path)
                if alias == "*":
                    module.stars += [target] if is_public else []
                else:
                    module.imports[alias] = target
                    module.exports |= {alias: alias} if is_public else {}
        elif node.type == "mod_item":
            module.imports[name] = Reference(f"{module.key}.{name}")
            module.exports |= {name: name} if is_public else {}
            self.items(children_of(node, "body"), self.module(f"{module.key}.{name}"))
        elif node.type == "impl_item":
            owner, trait = _type_name(field(node, "type")), _type_name(field(node, "trait"))
            if trait:
                module.implements.append((owner, trait))
            else:
                self.items(children_of(node, "body"), module, f"{owner}.")
        elif node.type == "macro_invocation" and text_of(node).endswith("}"):
            self._macro_body(node.named_children[-1], module, scope)
        elif node.type == "macro_definition" and "macro_export" in attributes and "doc(hidden)" not in attributes:
            root, line = self.module(_ROOT), self.lines_above + line_of(node)
            root.definitions.append(Definition(f"{name}!", "function", [f"macro_rules! {name}"], doc, self.path, line))
            root.exports[f"{name}!"] = f"{name}!"
        elif (kind := _KINDS.get(node.type)) and (is_public or node.type == "enum_variant"):
            is_tuple = body is not None and not text_of(body).startswith("{")
            signature = signature_of(node, None if is_tuple or kind == "value" else body)
            gates = "".join(f"{gate}\n" for gate in re.findall(r"#\[(?:cfg\(.*?\)|deprecated[^\]]*)\]", attributes))
            line = self.lines_above + line_of(node)
            definition = Definition(scope + name, kind, [gates + signature], doc, self.path, line)
            definition.deprecated = "#[deprecated" in attributes
            definition.bases = [_type_name(field(node, "type"))] if node.type == "type_item" else []
            module.definitions.append(definition)
            module.exports |= {} if scope else {name: name}
            if kind == "class" and not is_tuple:
                self.items(children_of(node, "body"), module, f"{scope}{name}.", node.type == "trait_item")

    def _macro_body(self, tokens: Node, module: Module, scope: str) -> None:
        """Crates wrap plain items in macros that only add attributes, as in `cfg_net! { pub mod net; }`."""
        self.lines_above += line_of(tokens) - 1
        self.items(parse_tree(tree_sitter_rust.language(), (tokens.text or b"")[1:-1]).named_children, module, scope)
        self.lines_above -= line_of(tokens) - 1


def _used(node: Node | None, prefix: list[str]) -> Iterator[tuple[list[str], str]]:
    """Each path that a `use` names, and what it is called from then on."""
    if node is None or node.type.endswith("_comment"):
        return
    if node.type == "scoped_use_list":
        yield from _used(node.child_by_field_name("list"), [*prefix, *_parts(field(node, "path"))])
    elif node.type == "use_list":
        for child in node.named_children:
            yield from _used(child, prefix)
    elif path := [*prefix, *_parts(field(node, "path") if node.type == "use_as_clause" else text_of(node))]:
        plain = path[:-1] if path[-1] in ("*", "self") and len(path) > 1 else path
        yield plain, "*" if path[-1] == "*" else field(node, "alias") or plain[-1]


def _parts(path: str) -> list[str]:
    return re.findall(r"[\w*]+", path)


def _reference(key: str, path: list[str]) -> Reference:
    if path[0] not in (_ROOT, "self", "super"):
        return Reference(key, ".".join(path), path[0])
    for _ in range(path.count("super")):
        key = key.rpartition(".")[0]
    rest = [part for part in path if part not in (_ROOT, "self", "super")]
    return Reference(_ROOT if path[0] == _ROOT else key, ".".join(rest))


def _type_name(written: str) -> str:
    return "".join(_parts(written.partition("<")[0])[-1:])


def _doc(lines: list[str]) -> str:
    """As rustdoc shows it: without the lines that begin with `#` in an example of Rust."""
    pieces = "".join(lines).split("```")
    pieces[1::2] = [_HIDDEN_EXAMPLE_LINE.sub("", code) if _RUST_EXAMPLE.match(code) else code for code in pieces[1::2]]
    return "```".join(pieces).strip()
