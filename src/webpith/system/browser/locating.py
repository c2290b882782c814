"""From a step's target to the element that it means."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Collection, Iterable
from contextlib import asynccontextmanager
from typing import NamedTuple

import msgspec
from playwright.async_api import Error, Locator

from webpith.content.aria.outline import describe, shortened
from webpith.content.aria.targets import are_one_target, matches, nearest, ref_in
from webpith.content.aria.tree import CONTROLS, MAX_DEPTH, Node, Placed, walk
from webpith.errors import WebpithError
from webpith.printable import one_line

from .tab import Tab
from .watcher import call_in_all_frames, inner_frames

_LISTED = 10
_CONTEXT_CHARS = 120
_BY_REF = "Name one of these by its ref."
_MAY_BE_CSS = re.compile(r"[a-z][a-z0-9 +~,*-]*|.*[#.\[>:].*")
_SURROUNDINGS = """element => {
  let around = element;
  while (around.parentElement && around.innerText?.trim() === element.innerText?.trim()) around = around.parentElement;
  return (around.innerText ?? "").slice(0, 2000);
}"""


class MissingTargetError(WebpithError):
    """Nothing matches, as yet."""


class _Shown(NamedTuple):
    """What a ref stood for when the caller saw it."""

    role: str
    label: str
    document: object
    is_unique: bool
    """No other target had this role and label."""


class Targets:
    """Finds targets in one page: by ref, else by exact label, else by CSS selector, else by part of a label."""

    def __init__(self, tab: Tab) -> None:
        self._tab = tab
        self._page = tab.page
        self._scrub = tab.scrub
        self._shown: dict[str, _Shown] = {}
        self._latest: list[Node] = []
        self._document: object = None
        """The one that the latest tree is of."""

    async def tree(self) -> list[Node]:
        """The page as a reader sees it now. From here on, whatever its password fields hold is masked."""
        self._latest, self._document = [], self._tab.traffic.response
        async with self._as_seen() as has_body:
            nodes = await self._page.aria_snapshot_json(mode="ai", depth=MAX_DEPTH, timeout=0) if has_body else []
        self._latest = msgspec.convert(nodes, list[Node])
        return self._latest

    async def refresh(self) -> None:
        """Take the tree unless the latest still holds. On a long page, that is most of a step's time."""
        if not self._latest or not all(await call_in_all_frames(self._page, "isUnchanged")):
            await self.tree()

    def note_shown(self, nodes: Iterable[Node]) -> None:
        """For nodes of the latest tree whose refs the caller is given."""
        alike = defaultdict(list)
        for place in walk(self._latest):
            if place.node.is_control:
                alike[place.node.role, place.node.label].append(place)
        unique = {key for key, places in alike.items() if are_one_target(places)}
        for node in nodes:
            self._shown[node.ref] = _Shown(node.role, node.label, self._document, (node.role, node.label) in unique)

    async def find(self, target: str, roles: Collection[str] = (), *, any_one: bool = False) -> Locator:
        """In the latest tree. Raises `step_failed`, with the candidates, unless there is one or `any_one` will do."""
        page = list(walk(self._latest))
        if ref := ref_in(target):
            found = await self._by_ref(page, ref)
        elif not (found := matches(page, target, roles, exactly=True)):
            selected = await self._by_selector(target)
            if len(selected) == 1 or (selected and any_one):
                return selected[0]
            if selected:
                async with self._as_seen():
                    described = [await self._described(each) for each in selected[:_LISTED]]
                await self.tree()
                raise await self._ambiguous(described, len(selected))
            found = matches(page, target, roles, exactly=False)
        if not found:
            detail = self._list([(place.node, "") for place in nearest(page, target, roles)])
            hint = "The nearest controls follow." if detail else ""
            raise MissingTargetError("step_failed", "Nothing visible matches its target.", hint, detail=detail)
        if len(found) > 1 and not any_one:
            raise await self._ambiguous(found, len(found))
        return self._locator(found[0], "" if ref else target)

    @asynccontextmanager
    async def _as_seen(self) -> AsyncIterator[bool]:
        """Hides the text that no reader sees, and yields whether the page has a body.

        After an error the page may not answer, so its text is then restored only by the next use of this.
        """
        answers, _ = await asyncio.gather(call_in_all_frames(self._page, "hideUnseen"), self._tab.note_passwords())
        yield answers[0] is not False
        await call_in_all_frames(self._page, "restoreUnseen")

    async def _by_ref(self, page: list[Placed], ref: str) -> list[Placed]:
        """A new document gives the same refs to other elements, and a redrawn element gets a new ref.

        Such an element is found again by its role and label, unless others had them too, as in a list's rows.
        """
        found, meant = [place for place in page if place.node.ref == ref], self._shown.get(ref)
        if meant is None or (found and meant.document is self._document):
            return found
        alike = [place for place in page if (place.node.role, place.node.label) == (meant.role, meant.label)]
        if alike and not meant.is_unique:
            message = "Its ref is from before the page changed."
            raise MissingTargetError("step_failed", message, _BY_REF, detail=await self._candidates(alike))
        return alike[:1] if are_one_target(alike) else alike

    async def _by_selector(self, target: str) -> list[Locator]:
        for frame in [self._page.main_frame, *inner_frames(self._page)] if _MAY_BE_CSS.fullmatch(target) else ():
            try:
                if found := await frame.locator(f"css={target.removeprefix('css=')}").filter(visible=True).all():
                    return found
            except Error:  # it is text after all
                break
        return []

    async def _described(self, element: Locator) -> Placed:
        self._latest = []  # only the latest snapshot's refs can be looked up
        nodes = msgspec.convert(await element.aria_snapshot_json(mode="ai"), list[Node])
        return Placed(nodes[0] if nodes else Node(), "", "content")

    async def _ambiguous(self, found: list[Placed], count: int) -> WebpithError:
        message = f"{count} elements match its target."
        return WebpithError("step_failed", message, _BY_REF, detail=await self._candidates(found))

    async def _candidates(self, found: list[Placed]) -> str:
        """Each with the text around it."""
        candidates = []
        async with self._as_seen():
            for place in found[:_LISTED]:
                node = msgspec.structs.replace(place.node, ref=place.node.ref or place.parent_ref)
                text = await self._locator(place).evaluate(_SURROUNDINGS) if node.ref else ""
                candidates.append((node, one_line(self._scrub(text), _CONTEXT_CHARS)))
        return self._list(candidates)

    def _list(self, candidates: list[tuple[Node, str]]) -> str:
        self.note_shown(node for node, _ in candidates)
        lines = [describe(node) + (f" in: {around}" if around else "") for node, around in candidates]
        return "\n".join(shortened(self._scrub(line)) for line in lines)

    def _locator(self, place: Placed, words: str = "") -> Locator:
        node = place.node
        element = self._page.locator(f"aria-ref={ref}" if (ref := node.ref or place.parent_ref) else "body")
        if not node.is_control and words:  # they may stand in a small part of it, which the tree does not show
            return element.get_by_text(words).or_(element).last
        if node.ref or node.role not in CONTROLS:
            return element
        return element.get_by_role(node.role, name=node.name, exact=True).first  # type: ignore[arg-type]
