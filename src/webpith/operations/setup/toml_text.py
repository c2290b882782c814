"""Edit one table of a TOML file, and keep every line that the edit does not concern."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

_MAY_CLOSE = re.compile(r"[\]}]|'''|\"\"\"")


class _Statement(NamedTuple):
    text: str
    keys: tuple[str, ...]
    """All the way from the top, for a header or an assignment; none for a comment or a blank line."""
    is_header: bool = False


def parse(text: str) -> Any:
    return tomllib.loads(text)


def put(text: str, keys: Sequence[str], fields: Mapping[str, Any]) -> str:
    """Set fields (strings, numbers, and lists of them) of the table at `keys`, which is made if it is absent."""
    table = tuple(keys)
    statements = _statements(text if not text or text.endswith("\n") else text + "\n")
    if not any(statement.is_header and statement.keys == table for statement in statements):
        statements += [_Statement("\n", ())] if statements else []
        statements.append(_Statement(f"[{'.'.join(table)}]\n", table, is_header=True))
    position = 1 + next(n for n, statement in enumerate(statements) if statement.is_header and statement.keys == table)
    for name, value in fields.items():
        written = _Statement(f"{name} = {json.dumps(value, ensure_ascii=False)}\n", (*table, name))
        places = [n for n, statement in enumerate(statements) if statement.keys == written.keys]
        if places:
            position = places[0]
            statements[position] = written
        else:
            statements.insert(position, written)
        position += 1
    return "".join(statement.text for statement in statements)


def excerpt(text: str, keys: Sequence[str]) -> str:
    """The statements of the table at `keys` as they are written."""
    return "".join(statement.text for statement in _statements(text) if statement.keys[: len(keys)] == tuple(keys))


def remove(text: str, keys: Sequence[str]) -> str:
    kept: list[str] = []
    for statement in _statements(text):
        if statement.keys[: len(keys)] != tuple(keys):
            kept.append(statement.text)
        elif statement.is_header and kept and not kept[-1].strip():
            kept.pop()
    return "".join(kept)


def _statements(text: str) -> list[_Statement]:
    """A statement is the shortest run of lines that is valid by itself."""
    statements: list[_Statement] = []
    table: tuple[str, ...] = ()
    pending = ""
    for line in re.findall(r".*\n|.+", text):
        pending += line
        if pending != line and not _MAY_CLOSE.search(line):
            continue
        try:
            keys = _only_keys(tomllib.loads(pending))
        except tomllib.TOMLDecodeError:
            continue
        if is_header := pending.lstrip().startswith("["):
            table = keys
        elif keys:
            keys = table + keys
        statements.append(_Statement(pending, keys, is_header))
        pending = ""
    return statements


def _only_keys(value: Any) -> tuple[str, ...]:
    keys: tuple[str, ...] = ()
    while isinstance(value, dict) and len(value) == 1:
        ((key, value),) = value.items()
        keys += (key,)
    return keys
