"""How passages read in a tool's reply: with brief links, and followed by pointers."""

from itertools import pairwise
from typing import TYPE_CHECKING

from webpith.operations.query.results import Pointer
from webpith.printable import one_line
from webpith.recent import Recent

if TYPE_CHECKING:
    from webpith.runtime import Runtime

_MOST_REMEMBERED = 5000
_MARKS = "[other version: ", "[version not stated] "


class BriefLinks:
    """Writes links within a site relative to their page, and remembers them so that a model may fetch one as it is."""

    def __init__(self, _: "Runtime") -> None:
        self._addresses: Recent[str] = Recent(_MOST_REMEMBERED)

    def shorten(self, markdown: str, page: str) -> str:
        from webpith.content.markdown.links import edited, find_links

        changes = []
        for link in find_links(markdown):
            if link.address_span and (brief := _relative(markdown[slice(*link.address_span)], page)):
                if self._addresses.get(brief, link.address) != link.address:
                    continue  # `#usage` already stands for another page's section
                changes.append((link.address_span, brief))
                self._addresses[brief] = link.address
        return edited(markdown, changes)

    def expand(self, address: str) -> str:
        """The address for which this was written, if it was."""
        return self._addresses.get(address.strip(), address)


def _relative(address: str, page: str) -> str:
    """A fragment, a file beside the page, or a path from the root; "" for another site. Never `../`, which misleads."""
    page = page.partition("#")[0]
    origin = page[: page.find("/", 8) + 1]
    if not page.startswith("http") or not origin or not address.startswith(origin) or address[len(origin) :][:1] == "/":
        return ""
    if address.startswith(f"{page}#"):
        return address[len(page) :]
    name = address.removeprefix(page.partition("?")[0].rpartition("/")[0] + "/")
    if name.partition("#")[0].endswith(".html") and not {"/", ":"} & set(name):
        return name
    return address[len(origin) - 1 :]


def render_pointers(pointers: list[Pointer]) -> str:
    lines = []
    for pointer in pointers:
        heading, source = short_heading(pointer.heading, 2), one_line(pointer.source, 500)
        is_in_anchor = _letters(heading.split(" > ")[-1]) == _letters(source.partition("#")[2])
        lines.append(f"- {source}" if is_in_anchor and not heading.startswith(_MARKS) else f"- {heading}: {source}")
    return "\n".join(["Next best:", *lines]) if lines else ""


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text)).lower()


def without_heading(text: str, label: str) -> str:
    from webpith.content.markdown.text import plain_text

    opening, _, rest = text.partition("\n\n")
    repeats_label = opening.startswith("#") and label.endswith(" ".join(plain_text(opening).split()))
    return rest if rest and repeats_label else text


def short_heading(path: str, depth: int) -> str:
    """The last headings of a path, with any mark that stands before it. `a.B > a.B.c` is just `a.B.c`."""
    mark, _, rest = path.partition("] ") if path.startswith(_MARKS) else ("", "", path)
    last = rest.split(" > ")[-depth:]
    kept = [heading for heading, below in pairwise([*last, ""]) if not below.startswith(f"{heading}.")]
    return one_line((mark and f"{mark}] ") + " > ".join(kept), 200)
