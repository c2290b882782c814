"""Rules for an article: it ends neither too early nor in its comments."""

import numpy as np

from .choice import Choice
from .outline import tag_set

_IS_ARTICLE, _IS_PARAGRAPH = tag_set("article"), tag_set("p")
_SHORTEST_POST, _SHORTEST_ARTICLE = 40, 200  # words


def demote_comments(choice: Choice, selector: str) -> bool:
    """A short blog post with many comments looks like a thread. Returns whether this is one."""
    outline = choice.outline
    in_comments = outline.inside(choice.comments(selector) & (outline.starts > choice.page.headline))
    post = slice(in_comments.argmax())
    if choice.sizes[post][(choice.probabilities[post] > 0.1) & ~choice.is_link[post]].sum() < _SHORTEST_POST:
        return False
    choice.demote(in_comments)
    return True


def demote_beyond_article(choice: Choice) -> None:
    """Where an `<article>` holds the headline and a text of some length, what follows it is other stories."""
    outline, headline = choice.outline, choice.page.headline
    holders = _IS_ARTICLE[outline.tag_codes] & (outline.starts <= headline) & (outline.stops > headline)
    if holders.any():
        article = choice.blocks(int(holders.argmax()))
        if (choice.sizes * (choice.probabilities > 0.8))[article].sum() > _SHORTEST_ARTICLE:
            choice.probabilities[article.stop :] **= 3


def keep_rest_of_article(choice: Choice) -> None:
    """An advert or a change of wrapper does not end an article: keep a long run of paragraphs that goes on."""
    outline, page, sizes = choice.outline, choice.page, choice.sizes
    is_prose = _IS_PARAGRAPH[outline.tag_codes[outline.owners]] & (page.link_shares < 0.3) & (sizes > 15)
    rest = is_prose & ~choice.keep & choice.after_start() & ~page.is_repeat & (choice.probabilities > 0.04)
    by_markup = np.bincount(page.markup_ids, sizes * rest)
    if by_markup.max() > 0.4 * sizes[choice.keep].sum():
        rest &= page.markup_ids == by_markup.argmax()
        rest &= ~choice.boilerplate_among(rest)
        # Teasers and comments are one or two paragraphs to a box.
        choice.keep |= rest & (np.bincount(outline.group_of_block, rest)[outline.group_of_block] > 2)


def drop_second_copy(choice: Choice) -> None:
    """Some pages hold their text once for each width of screen."""
    repeats = choice.page.is_repeat & choice.keep
    long = np.flatnonzero(repeats & (choice.sizes > 20))
    if len(long) > 2:
        copy = slice(long[0], long[-1] + 1)
        kept = choice.sizes * choice.keep
        if kept[copy][repeats[copy]].sum() > max(0.85 * kept[copy].sum(), 0.3 * kept.sum()):
            choice.keep[copy] &= ~repeats[copy]
