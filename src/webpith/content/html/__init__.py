"""HTML to markdown. Pure: no sockets, no disk."""

from turbohtml import Element

from .extraction import Extraction
from .looks import without_looks
from .parse import decode_html
from .prepare import prepare
from .render.markdown import render_markdown

__all__ = ["Extraction", "decode_html", "extract", "fragment_markdown", "warm_up", "without_looks"]


def extract(
    html: str | bytes, url: str = "", *, whole: bool = False, charset: str | None = None, selector: str | None = None
) -> Extraction:
    """Read a page: its main content as markdown, with its metadata.

    `url` is where the page came from, for absolute links. `charset` is the one in the Content-Type header.
    `whole` keeps the entire body; `selector` keeps the elements that match this CSS selector instead.
    Raises ValueError for a selector that is not valid CSS, and never for the page itself.
    """
    page = prepare(html, url, charset, will_choose=not (whole or selector))
    if selector:
        page.notes += _keep_matches(page.body, selector)
    elif not whole and page.wall is None:
        from .choose import choose

        page.left_out = choose(page)
    return Extraction(page)


def fragment_markdown(html: str, url: str = "") -> str:
    """Markdown for a snippet of HTML, such as a forum answer or a feed's summary. All of it is kept."""
    page = prepare(html, url, will_choose=False)
    page.finish()
    return render_markdown(page.body, page.metadata.addresses)[0]


def warm_up() -> None:
    """Load the model and the usual patterns now, so that the first real page need not wait for them."""
    sample = b"<title>Sample</title><main><h1>Sample</h1><p>A short page, read once to load the model.</p></main>"
    extract(sample, "https://example.com/")


def _keep_matches(body: Element, selector: str) -> list[str]:
    matches = body.select(selector)
    if body.closest(selector) is not None:
        return []
    chosen = set(matches)
    outermost = [match for match in matches if chosen.isdisjoint(match.ancestors)]
    body.clear()
    body.extend(Element("div", None, [match]) for match in outermost)
    return (
        [] if matches else [f"No element matches the selector {selector!r}; without it the main content is returned."]
    )
