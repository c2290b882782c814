"""Rules for a thread: every post stays, with its author."""

from itertools import islice

import numpy as np

from . import markup
from .arrays import Array
from .choice import Choice

_LONGEST_NAME = 15  # words


def keep_comments_of_a_thread(choice: Choice) -> None:
    """Where the content is itself the first comment, as in an issue tracker, the others belong to it."""
    outline = choice.outline
    comments = choice.comments(markup.COMMENTS)
    said = outline.inside(comments)
    if choice.sizes[choice.keep & said].sum() > 0.7 * choice.sizes[choice.keep].sum() and choice.keep[said.argmax()]:
        choice.keep |= said
        choice.keep[_authors(choice, comments)] = True


def keep_posts(choice: Choice, *, is_forum: bool) -> None:
    """Keep every post in the markup of those that were chosen, each with its author."""
    outline, styles, kept = choice.outline, choice.page.styles, choice.kept_sizes()
    is_candidate = outline.is_block & outline.has_text & (styles > 0) & (kept < 0.98 * kept[0])
    counts, hits, totals = (np.bincount(styles, is_candidate * value) for value in (1, kept, choice.element_sizes))
    fit = (counts > 1) * np.minimum(hits, kept[0]) / (0.3 * kept[0] + 0.7 * totals)
    style = fit.argmax()
    if fit[style] < 0.5:
        return
    posts = is_candidate & (styles == style)
    authors = _authors(choice, posts)
    if is_forum or len(authors) > 1:
        # The markup may be that of the message alone, or of a frame that also holds dates, ranks and buttons.
        is_message = (
            (hits[style] > 0.9 * totals[style]) | (choice.kept_of_markup() > 0.5) | (choice.probabilities > 0.2)
        )
        is_said = (outline.inside(posts) & is_message) | outline.inside(choice.comments(markup.COMMENTS))
        is_beside = choice.boilerplate | outline.inside(outline.matching(markup.BESIDE_A_POST))
        choice.keep |= is_said & ~is_beside & (choice.page.link_shares < 0.8)
        choice.keep[authors] = True


def _authors(choice: Choice, posts: Array) -> list[int]:
    """The block that names the author, for each post that has one."""
    outline, sizes = choice.outline, choice.element_sizes
    names = np.flatnonzero((outline.stops - outline.starts == 1) & (sizes > 0.3) & (sizes < _LONGEST_NAME))
    # A post's frame is the highest element that holds no other post.
    edges = np.stack([outline.starts, outline.stops])
    firsts, ends = outline.starts[posts].searchsorted(edges)
    frames = (ends - firsts == 1) & ((ends - firsts)[outline.parents] > 1)
    authors: list[int] = []
    for number, (start, stop) in enumerate(outline.starts[names].searchsorted(edges[:, frames]).T.tolist()):
        found = (index for index in names[start:stop].tolist() if markup.names_author(outline.elements[index]))
        authors += (outline.starts[index] for index in islice(found, 1))
        if number > 2 and not authors:
            break
    return authors
