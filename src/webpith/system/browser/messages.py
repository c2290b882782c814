"""What the browser is asked for, and what it gives back."""

import re
from collections.abc import Awaitable, Callable
from typing import Literal

from msgspec import Struct

from webpith.errors import Problem
from webpith.system.net.retry import BeforeHop

DEFAULT_PAGES = 4
MAX_PAGES = 8


class Rendered(Struct, kw_only=True):
    """A page as the browser had it at one moment."""

    url: str
    status: int
    headers: dict[str, str]
    html: str = ""
    """The page as built, with shadow DOM and frames in place. Empty if the browser showed none, as for a download."""
    private: bool = False
    matched: bool = True
    """Whether `wait_for` was found."""
    loading: bool = False
    """The page still says that it is loading."""
    unended: bytes = b""
    """The body, if it came compressed and has no end tag. Chromium takes compressed data that is cut for whole."""
    source: bytes | None = None
    """The body as served: for text that is not HTML, and with `keep_source` for a page that did not replace itself."""
    notes: list[str] = []
    problems: list[Problem] = []
    aria: str = ""
    image: bytes = b""
    image_size: tuple[int, int] = (0, 0)


class LoadRules(Struct, frozen=True, kw_only=True):
    """What a tab may load, and in whose name."""

    anonymous: bool = False
    own_scripts_only: bool = False
    images: bool = False
    """Load images and fonts."""
    acting: bool = False
    """The page will be clicked and typed in, so only credentials that the user has marked for acting are sent."""
    before_hop: BeforeHop | None = None


class RenderRequest(Struct, frozen=True, kw_only=True):
    """How one page is to be read."""

    deadline: float
    """A `time.monotonic` moment. Shortly before it, the page is taken as it stands."""
    wait_for: str | None = None
    settle: bool = True
    """False takes the page as soon as `wait_for` matches and the document is parsed."""
    scroll: bool = False
    also: Literal["aria", "screenshot"] | None = None
    whole: bool = False
    selector: str | None = None
    """With `whole`, says what an aria snapshot or a screenshot covers."""
    keep_source: bool = False
    anonymous: bool = False
    """Send neither the URL's login nor the user's headers and cookies."""
    own_scripts_only: bool = False
    """Load no script from another host."""
    pages: int = DEFAULT_PAGES
    """Start only while fewer pages than this are loading."""
    is_final: Callable[[Rendered], Awaitable[bool]] | None = None
    """Judges a page that has come to rest. While it says no and the page may still change, the wait goes on."""
    is_empty: Callable[[Rendered], Awaitable[bool]] | None = None
    """With it, `problems` are reported for a page that it calls empty, and for any page of an allowed host."""
    before_hop: BeforeHop | None = None

    @property
    def rules(self) -> LoadRules:
        return LoadRules(
            anonymous=self.anonymous,
            own_scripts_only=self.own_scripts_only,
            images=self.also == "screenshot",
            before_hop=self.before_hop,
        )


def has_end_tag(html: bytes) -> bool:
    return bool(re.search(rb"</(?:html|body)\s*>", html[-1000:], re.I))
