"""Edit JSON that may have comments and trailing commas, and keep every character that the edit does not concern.

Comments and trailing commas are overwritten with spaces. That leaves plain JSON in which all stands at its old offset,
so the standard decoder can say where each member of an object begins and ends.
"""

import json
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

_STRING = r'"[^"\\]*+(?:\\.[^"\\]*+)*+"'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?(?:\*/|(\Z))", re.S)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[}}\]])", re.S)
_SEPARATOR = re.compile(r"[\s,:]*")


class _Member(NamedTuple):
    key: str
    start: int
    value_start: int
    end: int


class _Object(NamedTuple):
    opening: int
    members: list[_Member]
    closing: int

    def member(self, key: str) -> _Member | None:
        """Of two with one key, the last counts."""
        return next((member for member in reversed(self.members) if member.key == key), None)


def parse(text: str) -> Any:
    plain = _plain(text)
    return json.loads(plain) if plain.strip() else {}


def put(text: str, keys: Sequence[str], fields: Mapping[str, Any]) -> str:
    """Set fields of the object at `keys`, which is made if it is absent. Objects are merged, to keep their comments."""
    if not _plain(text).strip():
        text = f"{text.rstrip()}\n{{}}\n".lstrip()
    for name, value in fields.items():
        text = (put if isinstance(value, dict) else _set)(text, [*keys, name], value)
    return text


def excerpt(text: str, keys: Sequence[str]) -> str:
    """The member at `keys` as it is written, with the comments inside it."""
    parent, rest = _descend(text, keys)
    return "".join(f"{text[member.start : member.end]}\n" for member in parent.members if [member.key] == list(rest))


def remove(text: str, keys: Sequence[str]) -> str:
    parent, rest = _descend(text, keys)
    if len(rest) > 1 or not (member := parent.member(keys[-1])):
        return text
    comma = _comma_after(text, member)
    after = text[member.end :] if comma is None else text[member.end : comma] + text[comma + 1 :]
    before = text[: member.start]
    if comma is None and len(parent.members) > 1:
        comma = _blank_comments(before).rindex(",")
        before = before[:comma] + before[comma + 1 :]
    if before.rstrip() == text[: parent.opening + 1] and after.lstrip().startswith("}"):
        before, after = before.rstrip(), after.lstrip()
    elif after.startswith(("\n", "\r")):
        before = before.rstrip()
    else:  # the line break before the member may end a comment
        before = before.rstrip(" ")
    return remove(before + after, keys)  # a duplicate would take its place


def _set(text: str, keys: Sequence[str], value: Any) -> str:
    parent, (key, *absent) = _descend(text, keys)
    for name in reversed(absent):
        value = {name: value}
    step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.M)) else "  "
    if member := parent.member(key):
        written = _dump(value, step, _margin(text, member.start))
        return text[: member.value_start] + written + text[member.end :]

    end = len(text[: parent.closing].rstrip())  # after any comments, which belong to the members above
    before, after, last = text[:end], text[end:], parent.members[-1] if parent.members else None
    if last and "\n" not in text[parent.opening : parent.closing]:
        addition = f" {json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}"
    else:
        outer = _margin(text, parent.opening)
        margin = _margin(text, last.start) if last else outer + step
        addition = f"\n{margin}{json.dumps(key)}: {_dump(value, step, margin)}"
        if not last:
            after = f"\n{outer}{after.lstrip()}"
    if last and _comma_after(text, last) is None:
        before = f"{before[: last.end]},{before[last.end :]}"
    elif last:
        addition += ","
    return before + addition + after


def _descend(text: str, keys: Sequence[str]) -> tuple[_Object, Sequence[str]]:
    """The innermost object that exists on the way to the last key, and the keys that are left."""
    plain = _plain(text)
    found = _read_object(plain, plain.index("{"))
    while len(keys) > 1 and (member := found.member(keys[0])) and plain[member.value_start] == "{":
        found, keys = _read_object(plain, member.value_start), keys[1:]
    return found, keys


def _read_object(plain: str, opening: int) -> _Object:
    def skip(position: int) -> int:
        return separator.end() if (separator := _SEPARATOR.match(plain, position)) else position

    decode, members, start = json.JSONDecoder().raw_decode, [], skip(opening + 1)
    while plain[start] != "}":
        key, key_end = decode(plain, start)
        _, end = decode(plain, skip(key_end))
        members.append(_Member(key, start, skip(key_end), end))
        start = skip(end)
    return _Object(opening, members, start)


def _comma_after(text: str, member: _Member) -> int | None:
    following = _blank_comments(text[member.end :]).lstrip()
    return len(text) - len(following) if following.startswith(",") else None


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]


def _dump(value: Any, step: str, margin: str) -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", "\n" + margin)


@lru_cache(maxsize=1)
def _plain(text: str) -> str:
    return _TRAILING_COMMA.sub(lambda match: match[1] or " ", _blank_comments(text))


def _blank_comments(text: str) -> str:
    """A comment that is never closed stays, for the decoder to refuse."""
    return _COMMENT.sub(lambda match: match[0] if match.lastindex else re.sub(r".", " ", match[0]), text)
