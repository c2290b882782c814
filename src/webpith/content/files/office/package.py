"""The zip of XML parts that most Office formats are."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable
from functools import partial
from urllib.parse import unquote

from lxml import etree

from webpith.content.files import UnreadableError
from webpith.content.files.archives import Limits, members

Element = etree._Element

_LIMITS = Limits(member_bytes=128 << 20, total_bytes=256 << 20)
_MOST_PARSED_BYTES = 32 << 20  # a tree takes ten times the memory


class OfficeZip:
    """The parts by name. A part that is parsed may be changed, and is packed as it then is."""

    def __init__(self, body: bytes) -> None:
        self.parts = {member.name: member.read() for member in members(body, _LIMITS)}
        self._trees: dict[str, Element] = {}
        self._parsed_bytes = 0

    def tree(self, name: str) -> Element:
        """An empty element if there is no such part."""
        if not self.parts.get(name):
            return etree.Element("missing")
        if name not in self._trees:
            self._parsed_bytes += len(self.parts[name])
            if self._parsed_bytes > _MOST_PARSED_BYTES:
                raise UnreadableError("it is too large to rewrite")
            parser = etree.XMLParser(resolve_entities=False, remove_comments=True, remove_pis=True)
            self._trees[name] = etree.fromstring(self.parts[name], parser)
        return self._trees[name]

    def related(self, name: str, kind: str) -> dict[str, str]:
        """By id, the parts or addresses of one kind that a part refers to. The package itself is the part ``."""
        folder, file = posixpath.split(name)
        found = {}
        for relation in self.tree(posixpath.join(folder, "_rels", f"{file}.rels")):
            if relation.get("Type", "").endswith(f"/{kind}"):
                target = relation.get("Target", "")
                if relation.get("TargetMode") != "External":
                    target = posixpath.normpath(posixpath.join(folder, unquote(target))).lstrip("/")
                found[relation.get("Id", "")] = target
        return found

    def first_related(self, name: str, kind: str) -> str:
        return next(iter(self.related(name, kind).values()), "")

    def charts(self) -> list[str]:
        return [name for name in self.parts if re.search(r"/charts/chart\w*\.xml$", name)]

    def charts_without_data(self) -> int:
        """In a document or on a slide, the converter makes a table of one that stores categories and values."""
        return sum(self.tree(name).find(".//{*}cat/../{*}val//{*}pt") is None for name in self.charts())

    def packed(self) -> bytes:
        with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
            for name, content in self.parts.items():
                archive.writestr(
                    name, etree.tostring(self._trees[name], encoding="utf-8") if name in self._trees else content
                )
        return buffer.getvalue()


def tag(element: Element) -> str:
    """Names are compared without their namespace, which differs between the editions of a format."""
    return str(element.tag).rpartition("}")[2]


def attribute(element: Element | None, name: str) -> str:
    pairs = () if element is None else element.items()
    return next((str(value) for key, value in pairs if str(key).rpartition("}")[2] == name), "")


def relation_id(element: Element) -> str:
    return next((str(value) for key, value in element.items() if str(key).endswith("}id")), "")


def child(element: Element | None, path: str) -> Element | None:
    return None if element is None else element.find("/".join(f"{{*}}{name}" for name in path.split("/")))


def is_true(value: str) -> bool:
    return value in ("1", "true", "on")


def text_in(element: Element | None, *tags: str) -> str:
    """The text of the descendants with these names."""
    return (
        ""
        if element is None
        else "".join(map(str, element.itertext(*(f"{{*}}{name}" for name in tags), with_tail=False)))
    )


def add(parent: Element, name: str, **attributes: str) -> Element:
    """A new last child, in its parent's namespace."""
    return etree.SubElement(parent, str(parent.tag).removesuffix(tag(parent)) + name, attributes)


def text_setter(element: Element, name: str) -> Callable[[str], None]:
    """Makes the element one of this name, with the given text as all its content."""
    return partial(_rewrite, element, name)


def _rewrite(element: Element, name: str, text: str) -> None:
    tail = element.tail
    element.clear()
    element.tail = tail
    element.tag, element.text = str(element.tag).removesuffix(tag(element)) + name, text
    element.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")


def remove(element: Element) -> None:
    """The text that follows it stays."""
    parent, previous = element.getparent(), element.getprevious()
    if parent is None:
        return
    if previous is None:
        parent.text = (parent.text or "") + (element.tail or "")
    else:
        previous.tail = (previous.tail or "") + (element.tail or "")
    parent.remove(element)


def without_fallbacks(root: Element) -> Element:
    """Removes what only old programs show: a second copy of a text box, or an apology in place of a new feature."""
    for fallback in list(root.iter("{*}Fallback")):
        remove(fallback)
    return root
