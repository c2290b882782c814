"""Python source and stubs, and the docstrings of compiled code."""

import ast
import inspect
import re
import warnings
from collections.abc import Iterator

from .model import Definition, Module, Reference, one_line_signature

Function = ast.FunctionDef | ast.AsyncFunctionDef
Assignment = ast.Assign | ast.AnnAssign | ast.AugAssign

_LONGEST_VALUE = 160
_SHORTEST_ADDED_DOC = 30
_TELLING_DECORATORS = {"property", "cached_property", "classmethod", "staticmethod", "contextmanager"}
_DEPRECATED = re.compile(r"^(?:\.\. deprecated::|(?:\*\*)?(?:DEPRECATED|Deprecated)\b(?! (?:param|arg)))", re.M)
_PARAMETERS = re.compile(r"^(?::param|Parameters|Args:)", re.M)
_CYTHON = re.compile(
    r"^( *)(?:(?:cdef )?class (\w+)[^\n]*|(?:cp)?def (?:[\w.]+ )*(\w+)\([^\"]{0,1500}?\)[^\n:]*):[ \t]*\n"
    r'(?:\s*[ru]?"""(.*?)""")?',
    re.M | re.S,
)


def module_name(path: str) -> str:
    stem = re.sub(r"^(?:src|lib)/|-stubs(?=/)|(?:/__init__)?\.\w+$", "", path)
    return stem.replace("/", ".")


def parse_python(path: str, text: str) -> list[Module]:
    """Raises ValueError if this interpreter can't parse the file."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
        return [_Reader(path, text).read(tree)]
    except (SyntaxError, RecursionError, MemoryError) as error:
        raise ValueError(str(error)) from None


def parse_cython(path: str, text: str) -> list[Module]:
    """Only documented classes and functions: `ast` can't read Cython, and the stubs give the rest."""
    module, owner = Module(module_name(path)), ""
    line, position = 1, 0
    for found in _CYTHON.finditer(text):
        line, position = line + text.count("\n", position, found.start()), found.start()
        if not found[1]:
            owner = found[2] or ""
        if found[4] and (owner or not found[1]):
            name = f"{owner}.{found[3]}" if found[1] else found[2] or found[3]
            signature = one_line_signature(text[found.start() : found.start(4)].rstrip('ru"').strip().rstrip(":"))
            definition = Definition(name, "function", [signature], inspect.cleandoc(found[4]), path, line)
            definition.kind, definition.lends_doc = "class" if found[2] else "function", True
            module.definitions.append(definition)
    return [module]


class _Reader:
    """Collects one file's definitions, imports and exports."""

    def __init__(self, path: str, text: str) -> None:
        key = module_name(path)
        self.path, self.lines = path, text.split("\n")
        self.is_package = "__init__." in path
        self.module = Module(key, "" if re.search(r"(?:^|\.)(?:_|vendor)", key) else key)
        self.strings: dict[str, str] = {}
        self.listed: list[str] = []  # in __all__
        self.is_list_computed = False
        self.overloads: dict[str, Definition] = {}

    def read(self, tree: ast.Module) -> Module:
        module = self.module
        if doc := ast.get_docstring(tree):
            module.definitions.append(Definition("", "module", [], doc, self.path, 1))
        self._block(tree.body, "")
        own = [each.name for each in module.definitions if each.name and "." not in each.name and not each.private]
        module.exports |= {name: name for name in (*own, *self.listed)}
        if self.listed and not self.is_list_computed:
            module.not_starred = module.exports.keys() - self.listed
        return module

    def _block(self, body: list[ast.stmt], scope: str) -> None:
        for node, following in zip(body, [*body[1:], None], strict=False):
            if isinstance(node, Function):
                self._function(node, scope)
            elif isinstance(node, ast.ClassDef):
                self._class(node, scope)
            elif isinstance(node, Assignment):
                self._assignment(node, following, scope)
            elif isinstance(node, ast.Import | ast.ImportFrom):
                self._import(node)
            elif isinstance(node, ast.If | ast.Try):
                self._block(node.body, scope)
                self._block(node.orelse, scope)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                self.is_list_computed |= _dotted(node.value).startswith("__all__.")
                self._added_doc(node.value)

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        module, top = self.module, self.module.key.partition(".")[0]
        source = ""
        if isinstance(node, ast.ImportFrom):
            parts = module.key.split(".")
            above = parts[: len(parts) + self.is_package - node.level] if node.level else []
            source = ".".join([*above, *filter(None, [node.module])])
        for alias in node.names:
            package = (source or alias.name).partition(".")[0]
            foreign = "" if package == top else package
            if alias.name == "*":
                module.stars.append(Reference(source, "", foreign))
                continue
            name = alias.asname or alias.name.partition(".")[0]
            whole = Reference(alias.name if alias.asname else name, "", foreign)
            module.imports.setdefault(name, Reference(source, alias.name, foreign) if source else whole)
            is_offered = alias.asname == alias.name or (self.is_package and source and not foreign)
            if is_offered and not name.startswith("_"):
                module.exports[name] = name

    def _class(self, node: ast.ClassDef, scope: str) -> None:
        written = ", ".join(map(ast.unparse, (*node.bases, *node.keywords)))
        signature = f"class {node.name}({written})" if written else f"class {node.name}"
        definition = self._define(node, scope, signature, ast.get_docstring(node) or "")
        definition.kind, definition.bases = "class", list(filter(None, map(_dotted, node.bases)))
        self._block(node.body, f"{definition.name}.")

    def _function(self, node: Function, scope: str) -> None:
        decorators = [_dotted(each).rpartition(".")[2] for each in node.decorator_list]
        if "setter" in decorators or "deleter" in decorators:
            return
        doc = ast.get_docstring(node) or ""
        signature, parameter_docs = self._signature(node)
        signature = "".join(f"@{name}\n" for name in decorators if name in _TELLING_DECORATORS) + signature
        doc = "\n\n".join(filter(None, (doc, *parameter_docs)))
        if earlier := self.overloads.get(scope + node.name):
            earlier.signatures.append(signature)
            earlier.doc = doc or earlier.doc
            earlier.deprecated &= "deprecated" in decorators
            if "overload" not in decorators:  # the implementation's has the defaults, so it comes first
                earlier.signatures.insert(0, earlier.signatures.pop())
                self._add_decorators_doc(earlier, node.decorator_list)
            return
        definition = self._define(node, scope, signature, doc)
        definition.deprecated |= any(map(_warns_of_deprecation, node.body[:2]))
        if "overload" in decorators:
            self.overloads[definition.name] = definition
        if "property" in decorators and node.returns:
            definition.bases = [_dotted(node.returns)]
        if node.name == "__init__":
            for statement, following in zip(node.body, [*node.body[1:], None], strict=False):
                if isinstance(statement, ast.Assign | ast.AnnAssign):
                    self._assignment(statement, following, scope, "self.")

    def _define(self, node: Function | ast.ClassDef, scope: str, signature: str, doc: str) -> Definition:
        definition = Definition(scope + node.name, "function", [signature], doc, self.path, node.lineno)
        definition.private = node.name.startswith("_") and not (scope and node.name.endswith("__"))
        marked = any(_dotted(each).rpartition(".")[2] in ("deprecated", "deprecate") for each in node.decorator_list)
        definition.deprecated = marked or bool(_DEPRECATED.search(_PARAMETERS.split(doc[:600], 1)[0]))
        self._add_decorators_doc(definition, node.decorator_list)
        self.module.definitions.append(definition)
        return definition

    def _signature(self, node: Function) -> tuple[str, list[str]]:
        """As written, if that is plain. `Annotated[T, Doc("…")]` becomes T, and its text a parameter's description."""
        written = " ".join(self.lines[node.lineno - 1 : node.body[0].lineno - 1]).strip()
        if written.endswith(":") and "#" not in written and "Doc(" not in written:
            return one_line_signature(written[:-1]), []
        docs = []
        for parameter in (*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs):
            match parameter.annotation:
                case ast.Subscript(value, ast.Tuple([plain, *notes])) if _dotted(value).endswith("Annotated"):
                    texts = [text for note in notes for text in _strings(note)]
                    if texts:
                        parameter.annotation = plain
                        docs.append(f"`{parameter.arg}`: " + "\n".join(map(inspect.cleandoc, texts)).strip())
        start = "async def" if isinstance(node, ast.AsyncFunctionDef) else "def"
        result = f" -> {ast.unparse(node.returns)}" if node.returns else ""
        return f"{start} {node.name}({ast.unparse(node.args)}){result}", docs

    def _add_decorators_doc(self, definition: Definition, decorators: list[ast.expr]) -> None:
        """As `@Appender(_merge_doc)` adds a constant, and `@doc(_shared_docs["melt"])` one from another module."""
        for decorator in decorators:
            if isinstance(decorator, ast.Call) and decorator.args and re.search("(?i)doc|append", _dotted(decorator)):
                template, filling = decorator.args[0], decorator.keywords
                if isinstance(template, ast.Call) and isinstance(template.func, ast.Attribute):  # .format(…)
                    filling, template = template.keywords, template.func.value
                template = template.left if isinstance(template, ast.BinOp) else template
                text = self.strings.get(_dotted(template)) or _text(template)
                for keyword in filling:
                    text = text.replace(f"{{{keyword.arg}}}", _string(keyword.value) or f"{{{keyword.arg}}}")
                if not isinstance(template, ast.Subscript):
                    definition.doc = definition.doc or inspect.cleandoc(text)
                elif key := _string(template.slice):
                    definition.doc_from = f"[{key}]"

    def _assignment(self, node: Assignment, following: ast.stmt | None, scope: str, prefix: str = "") -> None:
        for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
            self._assign(target, node, following, scope, prefix)

    def _assign(self, target: ast.expr, node: Assignment, following: ast.stmt | None, scope: str, prefix: str) -> None:
        written = _dotted(target) if isinstance(target, ast.Name | ast.Attribute) else ""
        name, value = written.removeprefix(prefix), node.value
        if name == "__all__" and value:
            self.listed += _strings(value)
            self.is_list_computed |= not isinstance(value, ast.List | ast.Tuple) or not all(map(_string, value.elts))
        elif name.endswith(".__doc__") and (text := _string(value)):
            self._lend(name.removesuffix(".__doc__"), text, node.lineno)
        elif isinstance(target, ast.Subscript) and "doc" in _dotted(target) and (text := _text(value)):
            self._lend(f"[{_string(target.slice)}]", text, node.lineno)
        if not written.startswith(prefix) or not name.isidentifier() or isinstance(node, ast.AugAssign):
            return
        if text := _text(value):
            self.strings[name] = text
        doc = inspect.cleandoc(_string(following.value)) if isinstance(following, ast.Expr) else ""
        is_instance = isinstance(value, ast.Call) and not scope  # its methods may be offered as functions
        if name.startswith("_") and not is_instance and not isinstance(value, ast.Name | ast.Attribute):
            return
        if isinstance(value, ast.Name | ast.Attribute) and not (doc or scope) and isinstance(node, ast.Assign):
            self.module.imports.setdefault(name, Reference(self.module.key, _dotted(value)))
            self.module.exports |= {} if name.startswith("_") else {name: name}
            return
        lines = self.lines[node.lineno - 1 : node.end_lineno]
        source = ("\n" if any("#" in line for line in lines) else " ").join(map(str.strip, lines))
        signature = source if len(source) <= _LONGEST_VALUE else f"{source[:_LONGEST_VALUE]} …"
        typed = node.annotation if isinstance(node, ast.AnnAssign) else value
        if isinstance(typed, ast.Call) and typed.args and _dotted(typed).endswith("partial"):
            typed = typed.args[0]
        doc = doc or ("" if name.startswith("_") else self._comment_above(node.lineno))
        definition = Definition(scope + name, "value", [signature], doc, self.path, node.lineno, [_dotted(typed)])
        definition.private = name.startswith("_")
        self.module.definitions.append(definition)

    def _comment_above(self, line: int) -> str:
        start = line - 1
        while start and self.lines[start - 1].lstrip().startswith("#"):
            start -= 1
        return "\n".join(re.sub(r"\s*#:? ?", "", text, count=1) for text in self.lines[start : line - 1])

    def _added_doc(self, call: ast.Call) -> None:
        """`add_newdoc("numpy", "ndarray", ("sum", "…"))` and `add_docstr(torch.abs, "…")` describe compiled code."""
        if "doc" not in _dotted(call) or len(call.args) < 2:
            return
        *named, last = call.args
        if isinstance(last, ast.Tuple) and len(last.elts) == 2:
            named, last = [named[-1], last.elts[0]], last.elts[1]
        else:
            named = named[-1:]
        names = [_string(each) or _dotted(each).rpartition(".")[2] for each in named]
        text = "\n".join(each for each in _strings(last) if len(each) >= _SHORTEST_ADDED_DOC)
        if text and all(name.isidentifier() for name in names):
            self._lend(".".join(names), text, call.lineno)

    def _lend(self, name: str, doc: str, line: int) -> None:
        definition = Definition(name, "function", [], inspect.cleandoc(doc), self.path, line, lends_doc=True)
        self.module.definitions.append(definition)


def _dotted(node: ast.expr | None) -> str:
    """The name at the heart of `a.b`, `a.b[T]`, `a.b(x)` or `"a.b"`."""
    if isinstance(node, ast.Name):
        return node.id
    if isinstance(node, ast.Attribute):
        return f"{_dotted(node.value)}.{node.attr}"
    if isinstance(node, ast.Subscript):
        return _dotted(node.value)
    return _dotted(node.func) if isinstance(node, ast.Call) else _string(node)[:80]


def _string(node: ast.AST | None) -> str:
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value.encode(errors="replace").decode()  # an escape can spell half of a surrogate pair
    return ""


def _text(node: ast.expr | None) -> str:
    """A string, also if it is dedented or added up. What is computed in between is marked as left out."""
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add) and (start := _text(node.left)):
        return start + (_text(node.right) or "…")
    if isinstance(node, ast.Call) and _dotted(node).endswith("dedent") and node.args:
        return _text(node.args[0])
    return _string(node)


def _strings(node: ast.AST) -> Iterator[str]:
    return filter(None, map(_string, ast.walk(node)))


def _warns_of_deprecation(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Call(function, arguments, keywords)) if _dotted(function).endswith("warn"):
            categories = (*arguments[1:], *(keyword.value for keyword in keywords))
            return any(re.search("Deprecat|RemovedIn", _dotted(each)) for each in categories)
    return False
