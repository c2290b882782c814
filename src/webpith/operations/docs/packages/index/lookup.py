"""Find the symbol that a name means, and show its definition.

The last part of the name gives the candidates. What stands before it is a module, a class that may only inherit the
member, or what people call an instance or a module (`df`, `np`); the closer it fits, the better the match.
"""

import difflib
import re
import sqlite3
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from webpith.content.passages.definitions import parse_symbol
from webpith.content.symbols.linking import PRIVATE, PUBLIC, Symbol
from webpith.system.store.releases import reading

from .layout import Part, definition_text, heading_of, name_parts

NAMED, ENCLOSING, ABBREVIATED, UNKNOWN_OWNER, OTHER_OWNER = range(5)
"""How the qualifier fits: it has or inherits the member; it stands further up in the name; it abbreviates the owner;
it means nothing here, as a variable's name does; it is something else, which has no such member."""

_NAME = re.compile(r"(?:new |@|\.)?(@?[\w$]+(?:(?:\.|::|#|/|->|-(?=\w+[./]))[\w$]+)*)!?(?:\(\))?")
_CONSTRUCTORS = ("__init__", "constructor", "()")
_MOST_CANDIDATES = 3000
_SYMBOL = msgspec.msgpack.Decoder(Symbol)


class Match(Struct):
    part: Part
    symbol: Symbol
    name: str
    """What to call it: an inherited member goes by the class that was asked about."""
    fit: int
    rank: tuple[int, ...]


def symbol_name(query: str) -> list[str]:
    """The parts of the name, if the query is nothing but a name."""
    found = _NAME.fullmatch(query.strip().strip("`").replace(".prototype.", ".").rpartition("().")[2])
    if found:
        return name_parts(found[1].replace("->", "."))
    described = parse_symbol(query)  # such as "the signature of Client.get"
    return list(described.parts) if described and not described.is_plain_word else []


def find_symbols(parts: Sequence[Part], wanted: list[str], module: str = "") -> list[Match]:
    """Best first. `module` is preferred as the place."""
    matches = []
    for order, part in enumerate(parts):
        with reading(part.path) as connection:
            for symbol, name, fit, distance in _matches(connection, wanted):
                spellings = [name_parts(each) for each in (name, *symbol.names)]
                rank = (
                    fit,
                    not any(each[-len(wanted) :] == wanted for each in spellings),
                    symbol.definition.is_superseded,
                    not symbol.definition.doc and symbol.owner >= 0 and len(wanted) == 1,
                    not any(each[-1:] == wanted[-1:] for each in spellings),
                    bool(module) and not any(_within(name_parts(module)[-1:], each) for each in symbol.names),
                    symbol.visibility if name in symbol.names else PUBLIC,
                    symbol.definition.kind == "module" and not symbol.definition.name,
                    symbol.owner >= 0 and (len(name_parts(name)) > 2 or name[0].isupper()) and len(wanted) == 1,
                    len(name_parts(name)) + name.startswith("globalThis"),
                    distance,
                    not symbol.definition.doc,
                    symbol.definition.lends_doc,
                    order,
                )
                matches.append(Match(part, symbol, name, fit, rank))
    return sorted(matches, key=lambda match: match.rank)


def _matches(connection: sqlite3.Connection, wanted: list[str]) -> Iterator[tuple[Symbol, str, int, int]]:
    """Each candidate with the name to show, its fit, and how far up the bases it is."""
    *qualifier, last = wanted
    owners = list(_named(connection, qualifier[-1]).values()) if qualifier else []
    exact = [owner for owner in owners if any(_within(qualifier, name) for name in owner.names)]
    exact = [owner for owner in exact if qualifier in map(name_parts, owner.names)] or exact
    heirs: dict[int, tuple[Symbol, int]] = {}
    for owner in sorted(exact or owners, key=lambda owner: (owner.visibility, len(name_parts(owner.names[0])))):
        for distance, base in enumerate(owner.lineage):
            heirs.setdefault(base, (owner, distance))
    for symbol in _named(connection, last).values():
        names = [name for name in symbol.names if name_parts(name.lower())[-1:] == [last.lower()]] or symbol.names
        fitting = [name for name in names if _within(qualifier, name, before_last=True)]
        if symbol.owner in heirs:
            heir, distance = heirs[symbol.owner]
            separator = "::" if "::" in symbol.names[0] else "."
            inherited = heir.names[0] + separator + name_parts(names[0])[-1]
            is_attribute = heir.owner >= 0 and heir.definition.kind == "value"
            yield symbol, names[0] if is_attribute else inherited, NAMED, distance
        elif fitting:
            is_direct = not qualifier or symbol.owner < 0 or len(name_parts(fitting[0])) <= len(wanted)
            yield symbol, fitting[0], NAMED if is_direct else ENCLOSING, 0
        else:
            yield symbol, *_loose_fit(qualifier[-1], names, is_known=any(each.owner < 0 for each in exact)), 0


def _loose_fit(qualifier: str, names: list[str], is_known: bool) -> tuple[str, int]:
    is_class = qualifier[:1].isupper() and len(qualifier) > 1
    is_package = _abbreviates(qualifier, "".join(name_parts(names[0])[:1]))
    for name in () if is_class else names:
        *above, _ = name_parts(name)
        if above and _abbreviates(qualifier, above[-1]) and not (is_package and len(above) > 1):
            return name, ABBREVIATED
    return names[0], OTHER_OWNER if is_class or is_package or is_known else UNKNOWN_OWNER


def _named(connection: sqlite3.Connection, last_part: str) -> dict[int, Symbol]:
    select = "SELECT position, symbol FROM names JOIN symbols USING (position) WHERE last_part = ? LIMIT ?"
    rows = connection.execute(select, (last_part.lower(), _MOST_CANDIDATES))
    return {position: _SYMBOL.decode(blob) for position, blob in rows}


def _within(qualifier: list[str], name: str, before_last: bool = False) -> bool:
    """Whether the parts occur in the name in that order. The first may be an abbreviation, if others follow."""
    parts = name_parts(name.lower())
    remaining = iter(parts[:-1] if before_last else parts)
    words = [word.lower() for word in qualifier]
    if len(words) > 1 and parts and _abbreviates(words[0], parts[0]):
        words[0] = parts[0]
    return all(word in remaining for word in words)


def _abbreviates(short: str, long: str) -> bool:
    letters = iter(long.lower())
    return short[:1].lower() == long[:1].lower() and all(letter in letters for letter in short.lower())


def similar_names(parts: Sequence[Part], last_part: str) -> list[str]:
    names = []
    for part in parts:
        with reading(part.path) as connection:
            known = [name for (name,) in connection.execute("SELECT DISTINCT last_part FROM names")]
            for close in difflib.get_close_matches(last_part.lower(), known, 3, 0.75):
                names += [each.names[0] for each in _named(connection, close).values() if each.visibility == PUBLIC][:1]
    return names


def public_signatures(part: Part) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """Under each symbol's usual name and under all its names."""
    with reading(part.path) as connection:
        symbols = [_SYMBOL.decode(blob) for (blob,) in connection.execute("SELECT symbol FROM symbols")]
    public = [symbol for symbol in symbols if symbol.visibility == PUBLIC and symbol.definition.signatures]
    usual = {symbol.names[0]: symbol.definition.signatures for symbol in public}
    return usual, {name: symbol.definition.signatures for symbol in public for name in symbol.names}


def members_of(match: Match) -> list[Symbol]:
    """Its own and inherited members that are not private, once each."""
    found: dict[str, Symbol] = {}
    with reading(match.part.path) as connection:
        for base in match.symbol.lineage:
            for (blob,) in connection.execute("SELECT symbol FROM symbols WHERE owner = ? ORDER BY position", (base,)):
                member = _SYMBOL.decode(blob)
                if not member.definition.private and (member.visibility != PRIVATE or base != match.symbol.lineage[0]):
                    found.setdefault(own_name(member), member)
    return list(found.values())


def own_name(symbol: Symbol) -> str:
    return symbol.definition.name.rpartition(".")[2]


def signatures_of(match: Match, members: list[Symbol]) -> list[str]:
    """With those of its constructor."""
    return [signature for symbol in _callables(match, members) for signature in symbol.definition.signatures]


def _callables(match: Match, members: list[Symbol]) -> list[Symbol]:
    """The symbol, and what runs when it is called. A value is an instance, so its type's constructor does not."""
    names = ("()",) if match.symbol.definition.kind == "value" else _CONSTRUCTORS
    return [match.symbol, *(member for member in members if own_name(member) in names)]


def describe(match: Match, max_chars: int) -> tuple[str, str]:
    """The heading and the whole text of a definition. Its signatures leave room for its documentation."""
    members = members_of(match)
    docs = [symbol.definition.doc for symbol in _callables(match, members)]
    doc = "\n\n".join(dict.fromkeys(filter(None, docs)))
    room = max(max_chars - len(doc) - 100, max_chars // 3)
    text = definition_text(signatures_of(match, members), doc, match.part.language, room)
    others = [member for member in members if own_name(member) not in _CONSTRUCTORS and own_name(member)[:2] != "__"]
    if others and match.symbol.definition.kind != "function":
        # For an interface of options, the members are the documentation.
        declared = [line for member in others for line in member.definition.signatures[:1]]
        is_data = sum(member.definition.kind == "value" for member in others) * 2 > len(others)
        if is_data and len(text) + sum(map(len, declared)) + len(declared) + 40 < max_chars:
            text += "\n\nMembers:\n" + definition_text(declared, "", match.part.language, max_chars)
        else:
            listed = ", ".join(map(own_name, others[:60]))
            text += f"\n\nMembers: {listed}" + (f", and {len(others) - 60} more." if len(others) > 60 else ".")
    return heading_of(match.symbol, match.name), text
