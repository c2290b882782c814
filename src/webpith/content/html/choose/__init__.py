"""Choosing the main content of a page. docs/model.md describes the method."""

from webpith.content.html.left_out import LeftOut
from webpith.content.html.prepare import Prepared

from .features import describe
from .losses import count_losses
from .network import Network, shipped_network
from .outline import Outline
from .pagers import remove_pagers
from .prune import prune
from .rules import decide

_TEXTS_KEPT = 10_000


def choose(page: Prepared, network: Network | None = None) -> LeftOut:
    """Remove from the page's body all that is not main content, and count what the reader may miss.

    Cross-validation passes a `network` that has not seen the page.
    """
    outline = Outline(page.body)
    page.texts = outline.texts[:_TEXTS_KEPT]
    if len(outline.texts) < 2:
        return LeftOut()
    features = describe(outline, page)
    choice = decide(outline, features, *(network or shipped_network()).predict(features))
    left_out = count_losses(choice)
    prune(outline, choice.keep)
    if choice.is_manual:
        remove_pagers(page.body)
    return left_out
