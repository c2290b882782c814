"""Join a package's modules: follow re-exports to the names that users import, and base classes to their members.

Names spread outwards from the public modules, shortest first. A class does not copy what it inherits, which would
multiply a large framework's size: it lists its `lineage`, and a lookup walks that.
"""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable

from msgspec import Struct

from .model import WHOLE_MODULE, Definition, Module, Reference

PUBLIC, UNLISTED, PRIVATE = range(3)
"""Reached from a public module; not reached, though nothing marks it as private; marked as private."""

_STANDS_FOR = re.compile(r"typeof |= (?:functools\.)?partial\(")
_MOST_NAMES = 6
_LONGEST_CHAIN = 30
_MOST_BASES = 100


class Symbol(Struct, gc=False):
    definition: Definition
    names: list[str] = []
    """The usual one first."""
    visibility: int = UNLISTED
    owner: int = -1
    """The position of the symbol that it is a member of."""
    lineage: list[int] = []
    """The positions of all that it has the members of, nearest first, beginning with itself."""


class Api(Struct):
    symbols: list[Symbol]
    borrowed: dict[str, list[str]]
    """Other packages, each with the names that are passed on or inherited from it; `*` stands for all."""


_Target = int | Module | Reference | None
"""A symbol's position, a module, or something in another package."""


def link(modules: Iterable[Module], separator: str = ".") -> Api:
    return _Linker(modules, separator).link()


class _Linker:
    """Resolves names among all the modules of one package."""

    def __init__(self, parts: Iterable[Module], separator: str) -> None:
        self.separator = separator
        self.modules: dict[str, Module] = {}
        self.symbols: list[Symbol] = []
        self.homes: list[Module] = []
        self.positions: dict[tuple[str, str], int] = {}
        self.members: dict[tuple[int, str], int] = {}
        self.borrowed: defaultdict[str, set[str]] = defaultdict(set)
        self.found: dict[tuple[str, str, bool], _Target] = {}
        self.offered: dict[str, dict[str, Module]] = {}
        self.chain = 0
        for part in parts:
            self._add(part)

    def link(self) -> Api:
        for position, symbol in enumerate(self.symbols):
            owner, _, name = symbol.definition.name.rpartition(".")
            if owner and isinstance(found := self._resolve(self.homes[position], owner), int) and found != position:
                symbol.owner = found
                self.members.setdefault((found, name), position)
        self._name_exports()
        for position in sorted(range(len(self.symbols)), key=lambda at: self.symbols[at].definition.name.count(".")):
            self._finish_names(position)
        self._trace_lineages()
        self._name_inherited()
        self._fill_missing_docs()
        return Api(self.symbols, {package: sorted(names) for package, names in self.borrowed.items()})

    def _add(self, part: Module) -> None:
        module = self.modules.setdefault(part.key, part)
        if module is not part:
            module.public_name = module.public_name or part.public_name
            module.imports, module.exports = part.imports | module.imports, part.exports | module.exports
            module.stars += part.stars
            module.implements += part.implements
        for definition in part.definitions:
            if part.is_addition and module is not part and definition.name in module.imports:
                continue  # it only adds members to what the module passes on
            position = self.positions.setdefault((part.key, definition.name), len(self.symbols))
            if position == len(self.symbols):
                self.symbols.append(Symbol(definition))
                self.homes.append(module)
                continue
            first = self.symbols[position].definition
            first.doc, first.bases = first.doc or definition.doc, first.bases + definition.bases
            if not first.signatures or (first.kind == "value" and definition.kind != "value"):
                first.signatures, first.kind = definition.signatures or first.signatures, definition.kind

    def _resolve(self, module: Module, dotted: str, from_outside: bool = False) -> _Target:
        key = module.key, dotted, from_outside
        if key not in self.found and self.chain < _LONGEST_CHAIN:
            self.found[key] = None  # a cycle of imports ends here
            self.chain += 1
            self.found[key] = self._look_up(module, dotted, from_outside)
            self.chain -= 1
        return self.found.get(key)

    def _look_up(self, module: Module, dotted: str, from_outside: bool) -> _Target:
        if from_outside and dotted in module.exports:
            return self._resolve(module, module.exports[dotted])
        position = self.positions.get((module.key, dotted))
        imported = module.imports.get(dotted)
        if position is not None and (imported is None or self.symbols[position].definition.kind != "value"):
            return position
        owner, _, name = dotted.rpartition(".")
        if owner:
            return self._member(self._resolve(module, owner, from_outside), name)
        target = self._follow(imported) if imported else None
        for source in map(self._follow, module.stars if target is None else ()):
            if target is None and isinstance(source, Module) and name in self._offered(source) and name != "default":
                target = self._resolve(source, name, True)
        if target is None and from_outside and "=" in module.exports:
            whole = self._resolve(module, "=", True)
            target = whole if name == "default" else self._member(whole, name)
        if target is None:
            target = position
        return self.modules.get(f"{module.key}.{name}") if target is None else target

    def _member(self, owner: _Target, name: str) -> _Target:
        if isinstance(owner, Module):
            return self._resolve(owner, name, True)
        if isinstance(owner, Reference):
            return Reference(owner.module, name, owner.package)
        for each in () if owner is None else _lineage(owner, self._bases):
            found = self.positions.get((self.homes[each].key, f"{self.symbols[each].definition.name}.{name}"))
            if found is not None:
                return found
        return None

    def _follow(self, reference: Reference) -> _Target:
        target: _Target = self.modules.get(reference.module)
        if isinstance(target, Module) and (reference.name in target.exports or reference.name not in ("", "=")):
            target = self._resolve(target, reference.name, True)
        if target is None and reference.name:  # Python: `from . import x`, where x is also imported under that name
            target = self.modules.get(f"{reference.module}.{reference.name}")
        return reference if target is None and reference.package else target

    def _offered(self, module: Module) -> dict[str, Module]:
        """Every name that a module exports, with the module whose own export it is."""
        if module.key not in self.offered and self.chain < _LONGEST_CHAIN:
            names = self.offered[module.key] = dict.fromkeys(module.exports, module)
            self.chain += 1
            for star in module.stars:
                if isinstance(source := self._follow(star), Module):
                    passed, withheld = self._offered(source).items(), {*source.not_starred, *WHOLE_MODULE}
                    names |= {name: home for name, home in passed if name not in names and name not in withheld}
                elif isinstance(source, Reference):
                    self.borrowed[source.package].add("*")
            self.chain -= 1
        return self.offered.get(module.key, {})

    def _name_exports(self) -> None:
        public = sorted((m for m in self.modules.values() if m.public_name), key=lambda m: _depth(m.public_name))
        pending = deque((module, module.public_name) for module in public)
        seen = {module.key for module in public}
        while pending:
            module, prefix = pending.popleft()
            if (own := self.positions.get((module.key, ""))) is not None:
                self.symbols[own].names.append(prefix)
            for name, home in list(self._offered(module).items()):
                full = prefix if name in WHOLE_MODULE else f"{prefix}{self.separator}{name}"
                target = self._resolve(home, name, True)
                if isinstance(target, int):
                    symbol = self.symbols[target]
                    if name == "default" and symbol.definition.kind == "class" and symbol.definition.name != name:
                        symbol.names.append(symbol.definition.name)  # `p-queue.add` would pass for a function
                    symbol.names.append(full)
                elif isinstance(target, Reference):
                    self.borrowed[target.package].add("*" if name in WHOLE_MODULE else name)
                elif target and target.key not in seen:
                    seen.add(target.key)
                    pending.append((target, full))

    def _finish_names(self, position: int) -> None:
        """A member is named after its owner, which has its names by now. Each also keeps the name it was defined by."""
        symbol = self.symbols[position]
        definition = symbol.definition
        own = definition.name.rpartition(".")[2]
        names = sorted(symbol.names, key=lambda name: (_depth(name), re.split(r"\W", name)[-1] != own))
        symbol.visibility = PUBLIC if names else UNLISTED
        if definition.private and (not names or definition.lends_doc):
            symbol.visibility = PRIVATE
        if symbol.owner >= 0:
            owner = self.symbols[symbol.owner]
            names += [f"{name}{self.separator}{own}" for name in owner.names]
            symbol.visibility = PRIVATE if definition.private else min(symbol.visibility, owner.visibility)
            if owner.visibility == PRIVATE and not symbol.names:
                symbol.visibility = PRIVATE
        defined = ".".join(filter(None, (self.homes[position].key, definition.name))).replace(".", self.separator)
        symbol.names = list(dict.fromkeys([*names[:_MOST_NAMES], defined]))

    def _trace_lineages(self) -> None:
        bases = [self._bases(position) for position in range(len(self.symbols))]
        for module in self.modules.values():
            for pair in module.implements:
                owner, base = (self._resolve(module, name) for name in pair)
                if isinstance(owner, int) and isinstance(base, int):
                    bases[owner].append(base)
        for position, symbol in enumerate(self.symbols):
            symbol.lineage = _lineage(position, bases.__getitem__)

    def _name_inherited(self) -> None:
        """A mixin's methods are known by the class that users meet them on."""
        heirs: dict[int, Symbol] = {}
        classes = [each for each in self.symbols if each.visibility == PUBLIC and len(each.lineage) > 1]
        for heir in sorted(classes, key=lambda each: (_depth(each.names[0]), each.definition.kind != "class")):
            for base in heir.lineage[1:]:
                owner = self.symbols[base]
                is_nearer = heir.definition.kind == "class" and _depth(heir.names[0]) < _depth(owner.names[0])
                if is_nearer or owner.visibility != PUBLIC:
                    heirs.setdefault(base, heir)
        for (base, name), position in self.members.items():
            member = self.symbols[position]
            if base in heirs and not member.definition.private:
                nearest = next(at for each in heirs[base].lineage if (at := self.members.get((each, name))) is not None)
                if nearest == position:
                    member.names.insert(0, f"{heirs[base].names[0]}{self.separator}{name}")
                    member.visibility = PUBLIC

    def _bases(self, position: int) -> list[int]:
        symbol, found = self.symbols[position], []
        scopes = symbol.definition.name.split(".")[:-1]
        for base in filter(None, symbol.definition.bases):
            names = (".".join([*scopes[:depth], base]) for depth in range(len(scopes), -1, -1))
            targets = (self._resolve(self.homes[position], name) for name in names)
            target = next((each for each in targets if each is not None and each != position), None)
            if isinstance(target, int):
                found.append(target)
            elif isinstance(target, Reference) and symbol.visibility == PUBLIC and symbol.definition.kind == "class":
                self.borrowed[target.package].add(symbol.definition.name.rpartition(".")[2])
        return found

    def _fill_missing_docs(self) -> None:
        """From what it stands for, from the one implementation of its name, or from the member that it overrides."""
        lenders: defaultdict[str, dict[str, Symbol]] = defaultdict(dict)
        for symbol in self.symbols:
            if symbol.definition.lends_doc and symbol.definition.doc:
                lenders[symbol.definition.name].setdefault(symbol.definition.doc, symbol)
        for symbol in self.symbols:
            definition = symbol.definition
            lent = lenders.get(definition.doc_from or definition.name, {})
            if definition.doc and not definition.doc_from:
                fuller = [doc for doc, lender in lent.items() if _says_much_more(lender.definition, definition)]
                definition.doc = "\n\n".join([*fuller[:1], definition.doc])
                continue
            if not definition.name:
                continue
            name = definition.name.rpartition(".")[2]
            if len(symbol.lineage) > 1 and _STANDS_FOR.search("".join(definition.signatures)):
                wrapped = self.symbols[symbol.lineage[1]].definition
                definition.doc, definition.signatures = wrapped.doc, definition.signatures + wrapped.signatures
            elif len(lent) == 1:
                definition.doc = f"{next(iter(lent))}\n\n{definition.doc}".rstrip()
            elif not definition.doc and symbol.owner >= 0 and name not in ("__init__", "constructor"):
                overridden = (self.members.get((base, name)) for base in self.symbols[symbol.owner].lineage)
                docs = (self.symbols[at].definition.doc for at in overridden if at is not None)
                definition.doc = next(filter(None, docs), "")


def _lineage(position: int, bases_of: Callable[[int], list[int]]) -> list[int]:
    """In the order in which members are looked up: a base comes after all that derive from it, as in Python."""
    seen, finished = {position}, []
    path = [(position, reversed(bases_of(position)))]
    while path:
        base = next((each for each in path[-1][1] if each not in seen), None)
        if base is None or len(seen) == _MOST_BASES:
            finished.append(path.pop()[0])
        else:
            seen.add(base)
            path.append((base, reversed(bases_of(base))))
    return finished[::-1]


def _says_much_more(implementation: Definition, declaration: Definition) -> bool:
    """Two of one name are taken for the same thing if their owners or their files have one name, too."""
    first, second = (each.path.rpartition("/")[2].partition(".")[0] for each in (implementation, declaration))
    is_same = "." in declaration.name or (first == second != "index")
    return is_same and not declaration.lends_doc and len(implementation.doc) > 3 * len(declaration.doc)


def _depth(name: str) -> int:
    return name.count(".") + name.count("/") + name.count("::")
