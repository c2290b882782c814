"""A long page at a glance: its opening, and its headings with their sizes."""

from collections import Counter

from webpith.content.markdown.blocks import scan
from webpith.document import Document

from .budget import Budget, View
from .paging import cut, window
from .sections import Section, find_sections

_REST = "[Outline of the rest, with sizes in characters]\n"
_OPENING_SHARE = 0.6
_ENOUGH_ENTRIES = 8


def outline(document: Document, budget: Budget) -> View:
    """The headings and API definitions, to the depth that fits."""
    sections = find_sections(document, scan(document))
    if not sections:
        view = window(document, 0, budget)
        return View(view.content, view.next_offset, ["The page has no headings; this is its text.", *view.notes])
    lines = _fit(sections, names(sections), budget)
    note = "Sizes are in characters. Give an entry as section= to read it."
    if unlisted := len(sections) - len(lines):
        note += f" A larger max_chars lists {unlisted:,} more."
    return View("\n".join(lines), None, [note])


def has_sections(document: Document) -> bool:
    return bool(find_sections(document, scan(document)))


def opening(document: Document, budget: Budget) -> View:
    """The whole page if it fits; else its opening, then an outline of the rest."""
    text = document.markdown
    if budget.reach(text) == len(text):
        return View(text)
    blocks = scan(document)
    sections = find_sections(document, blocks)
    labels = names(sections)

    def rest(view: View) -> list[Section]:
        return [section for section in sections if section.start >= (view.next_offset or 0)]

    # The outline goes first, and leaves to the opening whatever it does not need.
    view = cut(text, blocks, 0, budget.scaled(_OPENING_SHARE), len(text))
    room = budget.less(view.content).within(budget.scaled(1 - _OPENING_SHARE))
    reserved = "\n".join(_fit(rest(view), labels, room.less(f"\n\n{_REST}")))
    if reserved:
        view = cut(text, blocks, 0, budget.less(f"\n\n{_REST}{reserved}"), len(text))
        head = f"{view.content.rstrip()}\n\n{_REST}"
        if lines := _fit(rest(view), labels, budget.less(head)):
            note = f"{view.notes[0].rstrip('.')}, or use section= or query=."
            return View(head + "\n".join(lines), view.next_offset, [note])
    return cut(text, blocks, 0, budget, len(text))


def names(sections: list[Section]) -> dict[int, str]:
    """By start offset, a name that finds just that section: its title, with its anchor if the title is shared."""
    uses = Counter(section.title.casefold() for section in sections)
    ids = Counter(section.id for section in sections)
    return {
        section.start: section.title
        if section.title and uses[section.title.casefold()] == 1
        else f"{section.title} #{section.id if section.id and ids[section.id] == 1 else section.slug}".lstrip()
        for section in sections
    }


def _fit(sections: list[Section], labels: dict[int, str], budget: Budget) -> list[str]:
    """Whole levels from the top down. Part of a level is listed only if those above it say too little."""
    depths: dict[int, int] = {}
    levels: dict[int, list[Section]] = {}
    for section in sections:
        depths[section.start] = depths.get(section.parent.start, -1) + 1 if section.parent else 0
        # Definitions are many, and yield to headings of any depth.
        levels.setdefault(len(section.path) + (0 if section.level else 100), []).append(section)
    lines: dict[int, str] = {}
    budget = budget.plus("\n")  # the last line has none
    for _, level in sorted(levels.items()):
        added = {}
        for section in level:
            line = f"{'  ' * depths[section.start]}- {labels[section.start]} ({_size(section.end - section.start)})"
            if not budget.holds(line + "\n"):
                break
            budget = budget.less(line + "\n")
            added[section.start] = line
        if len(added) == len(level) or len(lines) < _ENOUGH_ENTRIES:
            lines |= added
        if len(added) < len(level):
            break
    return [lines[start] for start in sorted(lines)]


def _size(chars: int) -> str:
    return str(chars) if chars < 1000 else f"{chars / 1000:.{1 if chars < 9950 else 0}f}k"
