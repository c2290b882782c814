"""Choosing the main content of a page. docs/model.md describes the method."""

from turbohtml import Element

from webpith.content.html.left_out import LeftOut

from .features import describe
from .losses import count_losses
from .network import Network, shipped_network
from .outline import Outline
from .prune import prune
from .rules import decide


def choose(body: Element, url: str, title: str, network: Network | None = None) -> LeftOut:
    """Remove from `body` all that is not main content, and count what the reader may miss.

    Cross-validation passes a `network` that has not seen the page.
    """
    outline = Outline(body)
    if len(outline.texts) < 2:
        return LeftOut()
    page = describe(outline, url, title)
    choice = decide(outline, page, *(network or shipped_network()).predict(page))
    left_out = count_losses(choice)
    prune(outline, choice.keep)
    return left_out
