"""The ways in which markdown names a source: links, footnotes, numbered references, saved ids. Pure."""

import re

from msgspec import Struct

_REST = r"(?:[^\s<>()\[\]\"“”‘’«»`|（）「」。，、；]|\([^\s()]{0,200}\)){1,4000}(?<![.,;:!?'*])"
_ADDRESS = rf"(?i:https?)://{_REST}"
_ID = r"\bw[0-9a-f]{10}\b"
_HOST = r"(?:[\w-]{1,63}\.){1,8}(?:com|org|net|io|dev|edu|gov|ai|rs(?=/))(?![.(-]?\w)"  # not torch.compile, main.rs
_TARGET = r"<?(?P<target>(?:[^\s<>()]|\([^\s()]{0,200}\)){0,4000})>?(?: +(?:\"[^\"\n]{0,300}\"|'[^'\n]{0,300}'))?"
_TEXT = r"(?:[^\[\]]|\[[^\[\]]{0,100}\]){0,2000}+"
_CITATION = re.compile(
    rf"!?\[(?P<text>{_TEXT})\](?:\({_TARGET}\)|\[(?P<label>[^\[\]^]{{0,100}})\])?"
    rf"|<a\s[^<>]{{0,500}}?href=[\"'](?P<href>[^\"']{{1,4000}})[\"'][^<>]{{0,500}}>(?P<inner>.{{0,2000}}?)</a>"
    rf"|<?(?P<bare>{_ADDRESS}|{_ID}|(?<=\(){_HOST}/[^\s()]{{0,2000}}(?=\)))>?",
    re.S,
)
_DEFINITION = re.compile(
    r"^[ \t]*(?:[-*+] +)?\**(?:\\?\[(?P<label>[^\[\]\n]{1,100}?)\\?\]\**(?P<colon>:?)(?!\()"
    r"|(?:\| *\[?)?(?P<number>\d{1,4})(?:[.)]\** |\]? *\|))"
    r"(?P<rest>.*(?:\n[ \t]+(?![-*+\d\[])\S.*|\n(?:URL: *)?<?http.*)*|)",
    re.M,
)
_SOURCE = re.compile(rf"{_ADDRESS}|{_ID}")
_HOST_AND_PATH = re.compile(rf"(?<![\w/.-]){_HOST}(?:/(?:{_REST})?)?")
_LABELLED = re.compile(rf"\[(\d{{1,4}})\]:? <?({_ADDRESS})")
_LINK_DEFINITION = re.compile(r"\s*[^\s\"“]+(?:\s+[\"'(].*[\"')])?\s*")
_NUMBERS = re.compile(r"\d{1,4}(?: *[,;–-] *\d{1,4})*")


class Citation(Struct):
    """A place in the draft that names sources."""

    start: int
    end: int
    sources: list[str]
    """URLs or saved ids; a number that the draft does not define stays as `[3]`."""
    text: tuple[int, int] | None = None
    """Where a link's own text stands."""


class References:
    """The draft's footnotes, link definitions and numbered sources."""

    def __init__(self, draft: str) -> None:
        self._sources: dict[str, str] = {}
        self.link_definitions: list[tuple[int, int]] = []
        listed = dict(_LABELLED.findall(draft))
        for line in _DEFINITION.finditer(draft):
            found = _SOURCE.search(line["rest"]) or _HOST_AND_PATH.search(line["rest"])
            label = (line["label"] or "").lower()
            if found and line["number"]:
                listed[line["number"]] = found[0]  # the last wins: a list of sources stands at the end
            elif found and (line["colon"] or re.fullmatch(r"\^.*|.*\d[a-z]?", label)):
                self._sources[label] = found[0]
            if line["colon"] and not label.startswith("^") and _LINK_DEFINITION.fullmatch(line["rest"]):
                self.link_definitions.append(line.span())
        self._sources = listed | self._sources

    def citations(self, draft: str, start: int, end: int) -> list[Citation]:
        """Those between two offsets. A link to something else, such as a local file, is one without sources."""
        found = []
        for match in _CITATION.finditer(draft, start, end):
            text = match.span("inner" if match["href"] else "text") if not match["bare"] else None
            if target := match["bare"] or match["href"] or match["target"]:
                is_source = _SOURCE.match(target) or _HOST_AND_PATH.fullmatch(target)
                sources = [target] if is_source and not match[0].startswith("!") else []
            elif match["label"] and not _NUMBERS.fullmatch(match["text"]):
                sources = self._resolve(match["label"])
            else:
                sources, text = self._resolve(match["text"] or "") + self._resolve(match["label"] or ""), None
                sources = sources or _SOURCE.findall(match["text"] or "")
            if sources or match["target"]:
                found.append(Citation(*match.span(), sources, text))
        return found

    def _resolve(self, label: str) -> list[str]:
        label = label.strip(" \\").lower()
        if label in self._sources:
            return [self._sources[label]]
        label = re.sub(r"^(?:source|ref\.?|evidence) ?|, ?(?:pp?\.|page|§).*", "", label)
        if not _NUMBERS.fullmatch(label.removeprefix("^")):
            return []
        numbers = [
            str(number)
            for first, last in re.findall(r"(\d+)(?: *[–-] *(\d+))?", label)
            for number in range(int(first), min(int(last or first), int(first) + 20) + 1)
        ]
        return [self._sources.get(number, f"[{number}]") for number in numbers]
