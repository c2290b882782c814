"""Absolute addresses for links and images, without tracking parameters."""

import re
from urllib.parse import unquote

from turbohtml import Element

from webpith.content.addresses import join_url, page_address, without_tracking
from webpith.content.patterns import pattern
from webpith.content.strings import holds_any

from .tree import children, parent

MAX_ADDRESS_CHARACTERS = 30_000_000  # a long base address times many links would fill the memory

_ALREADY_NORMAL = pattern(r"(?:https?://[a-z][a-z0-9-]*+(?:\.[a-z][a-z0-9-]*+)++)?(?:/[\w~%-][\w.~%-]*+)*+/?", re.ASCII)
_PLAIN_FRAGMENT = pattern(r"[\w.~:-]+", re.ASCII)
_SAFE_SCHEMES = ("https:", "http:", "mailto:", "tel:", "ftp:", "file:")
_LAZY_SOURCES = (
    "data-src", "data-lazy-src", "data-original", "data-lazy", "data-original-src", "data-actualsrc", "data-echo",
    "data-image-src", "data-hi-res-src", "nitro-lazy-src",
)  # fmt: skip
_IS_LAZY = ", ".join(f"[{name}]" for name in _LAZY_SOURCES)
_PLACEHOLDER = pattern(r"(?:placeholder|spacer|blank|pixel|1x1|lazy|loading)\w*\.(?:gif|png|svg)")
_IMAGE_PATH = pattern(r"[^\s,/]*/[^\s,]*\.(?:jpe?g|png|gif|webp|avif|svg)(?:\?\S*)?")
_RESIZED = pattern(r"/_next/image/?\?url=([^&]+)")
_CANDIDATE = pattern(r"([^\s,]\S*?)(?:\s+(\d{1,5}(?:\.\d+)?)[wx]\s*(?:,|$)|,?\s|,?$)")


class Addresses:
    """Resolves the addresses of one page. An address that leads nowhere readable resolves to ""."""

    def __init__(self, url: str, base: str = "") -> None:
        self._base = self._origin = ""
        self._resolved: dict[str, str] = {}
        self.own_ids: set[str] | None = None
        self._budget = MAX_ADDRESS_CHARACTERS
        self._rebase(url)
        self.page = self._base.partition("#")[0]
        if base:
            self._rebase(base)

    def _rebase(self, address: str) -> None:
        resolved = self._join(address.strip())
        if resolved.startswith(("http", "file")):
            self._base = resolved
            self._origin = join_url(resolved, "/").removesuffix("/")

    def resolve(self, address: str) -> str:
        resolved = self._resolved.get(address)
        if resolved is None:
            resolved = self._resolved[address] = self._join(address) if self._budget > 0 else ""
        self._budget -= len(resolved)
        return resolved if self._budget > 0 else ""

    @property
    def exhausted(self) -> bool:
        return self._budget <= 0

    def _join(self, address: str) -> str:
        if len(address) > 8000:
            return ""
        page, _, fragment = address.partition("#")
        if page and fragment and not page[-1].isspace() and _PLAIN_FRAGMENT.fullmatch(fragment):
            resolved = self.resolve(page)  # documentation links to many places on few pages
            return resolved and f"{resolved}#{fragment}"
        if _ALREADY_NORMAL.fullmatch(address) and "%2" not in address:
            if address.startswith("/"):
                return self._origin + address
            if address.count("/") > 2:
                return address
        try:
            resolved = join_url(self._base or address, address)
        except ValueError:
            # With no base to resolve against, a relative address is still worth more than none.
            is_relative = not self._base and ":" not in address.partition("/")[0]
            return address.strip().replace(" ", "%20") if is_relative and address.isprintable() else ""
        if not resolved.startswith(_SAFE_SCHEMES):
            return ""
        return without_tracking(resolved) if "?" in resolved else resolved

    def away(self, href: str) -> str:
        """The link's address, or "" when it stays on this page. An app's `#/route` is another page."""
        href = href.strip()
        if href.startswith("#") and not href.startswith(("#/", "#!/")) and (href == "#" or self._is_here(href[1:])):
            return ""
        resolved = self.resolve(href)
        page, _, fragment = resolved.partition("#")
        return "" if page == self.page and not fragment.startswith(("/", "!/")) else resolved

    def _is_here(self, fragment: str) -> bool:
        """Under a `<base>`, a bare fragment that names nothing on this page leads to the base."""
        return self.own_ids is None or unquote(fragment) in self.own_ids

    def pages(self, hrefs: list[str]) -> list[str]:
        """The http(s) pages that these links lead to, once each. A hash route is a page of its own."""
        distinct = dict.fromkeys(map(page_address, dict.fromkeys(hrefs)))
        return list(
            dict.fromkeys([page for href in distinct if href and (page := self.resolve(href)).startswith("http")])
        )

    def image(self, image: Element) -> str:
        """The real address of an image, which a lazy loader keeps anywhere but in `src`."""
        lazy = _LAZY_SOURCES if image.matches(_IS_LAZY) else ()
        for name in lazy if image.attr("data-srcset") else (*lazy, "src"):
            if (source := image.attr(name)) and not _is_placeholder(source[:300].lstrip()):
                # Next.js serves each image through a resizer, whose address is three times as long.
                original = _RESIZED.match(source) if "/_next/" in source else None
                return self.resolve(unquote(original[1]) if original else source)
        above = parent(image)
        sources = children(above)[:20] if above is not None and above.tag == "picture" else []
        for element in (image, *sources):
            for name in ("data-srcset", "data-lazy-srcset", "srcset"):
                candidates = _CANDIDATE.findall((element.attr(name) or "")[:4000])
                if candidates and not candidates[0][0].startswith("data:"):
                    return self.resolve(max(candidates, key=lambda candidate: float(candidate[1] or 1))[0])
        guesses = (value for name, value in image.attrs.items() if name != "src" and isinstance(value, str))
        source = next((value for value in guesses if _IMAGE_PATH.fullmatch(value[:2000])), "")
        # What looks like a placeholder is the picture itself, if it is described and nothing replaces it.
        source = source or ((image.attr("alt") or image.attr("data-srcset")) and image.attr("src")) or ""
        return self.resolve(source) if source.strip() else ""


def _is_placeholder(source: str) -> bool:
    if not source or source.startswith(("data:", "about:", "blob:")):
        return True
    return holds_any(source, (".gif", ".png", ".svg")) and bool(_PLACEHOLDER.search(source))
