"""From a step's target to the element that it means."""

import re
from collections.abc import Callable, Collection

import msgspec
from playwright.async_api import Error, Locator, Page

from webpith.content.aria.outline import Line, describe, shortened
from webpith.content.aria.targets import matches, nearest, ref_in
from webpith.content.aria.tree import CONTROLS, Node, Placed, walk
from webpith.errors import WebpithError
from webpith.printable import one_line

from .watcher import inner_frames

_LISTED = 10
_CONTEXT_CHARS = 120
_MAY_BE_CSS = re.compile(r"[a-z][a-z0-9 +~,*-]*|.*[#.\[>:].*")
_SURROUNDINGS = """element => {
  let around = element;
  while (around.parentElement && around.innerText?.trim() === element.innerText?.trim()) around = around.parentElement;
  return (around.innerText ?? "").slice(0, 2000);
}"""


class MissingTargetError(WebpithError):
    """Nothing matches, as yet."""


class Targets:
    """Finds targets in one page: by ref, else by exact label, else by CSS selector, else by part of a label."""

    def __init__(self, page: Page, scrub: Callable[[str], str]) -> None:
        self._page = page
        self._scrub = scrub
        self._shown: dict[str, Node] = {}
        """What each ref stood for when the caller saw it. A new document gives the same refs to other elements."""

    async def tree(self) -> list[Node]:
        return msgspec.convert(await self._page.aria_snapshot_json(mode="ai", timeout=0), list[Node])

    def note_shown(self, lines: list[Line]) -> None:
        self._shown |= {node.ref: node for line in lines for node in line.controls}

    async def find(self, target: str, roles: Collection[str] = (), *, any_one: bool = False) -> Locator:
        """Raises `step_failed`, with the candidates as its detail, unless there is just one or `any_one` will do."""
        page = list(walk(await self.tree()))
        if ref := ref_in(target):
            found = self._by_ref(page, ref)
        elif not (found := matches(page, target, roles, exactly=True)):
            selected = await self._by_selector(target)
            if len(selected) == 1 or (selected and any_one):
                return selected[0]
            if selected:
                raise await self._ambiguous([await self._described(each) for each in selected[:_LISTED]], len(selected))
            found = matches(page, target, roles, exactly=False)
        if not found:
            detail = self._list([(place.node, "") for place in nearest(page, target, roles)])
            hint = "The nearest controls follow." if detail else ""
            raise MissingTargetError("step_failed", "Nothing visible matches its target.", hint, detail=detail)
        if len(found) > 1 and not any_one:
            raise await self._ambiguous(found[:_LISTED], len(found))
        return self._locator(found[0], "" if ref else target)

    def _by_ref(self, page: list[Placed], ref: str) -> list[Placed]:
        found = [place for place in page if place.node.ref == ref]
        if (meant := self._shown.get(ref)) is None:
            return found
        alike = [place for place in page if (place.node.role, place.node.label) == (meant.role, meant.label)]
        return [place for place in alike if place.node.ref == ref] or alike

    async def _by_selector(self, target: str) -> list[Locator]:
        for frame in [self._page.main_frame, *inner_frames(self._page)] if _MAY_BE_CSS.fullmatch(target) else ():
            try:
                if found := await frame.locator(f"css={target.removeprefix('css=')}").filter(visible=True).all():
                    return found
            except Error:  # it is text after all
                break
        return []

    async def _described(self, element: Locator) -> Placed:
        nodes = msgspec.convert(await element.aria_snapshot_json(mode="ai"), list[Node])
        return Placed(nodes[0] if nodes else Node(), "", "content")

    async def _ambiguous(self, found: list[Placed], count: int) -> WebpithError:
        await self.tree()  # only the latest snapshot's refs can be looked up
        candidates = []
        for place in found:
            text = ""
            if place.node.ref or place.parent_ref:
                text = one_line(self._scrub(await self._locator(place).evaluate(_SURROUNDINGS)), _CONTEXT_CHARS)
            candidates.append((msgspec.structs.replace(place.node, ref=place.node.ref or place.parent_ref), text))
        message, hint = f"{count} elements match its target.", "Name one by its ref."
        return WebpithError("step_failed", message, hint, detail=self._list(candidates))

    def _list(self, candidates: list[tuple[Node, str]]) -> str:
        for node, _ in candidates:
            self._shown.pop(node.ref, None)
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
