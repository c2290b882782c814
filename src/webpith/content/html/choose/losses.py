"""Count what a choice leaves out that the reader may have wanted."""

import numpy as np

from webpith.content.html.left_out import SENTENCE_WORDS, LeftOut
from webpith.content.html.render import grid

from . import markup
from .arrays import Array, places
from .choice import Choice
from .outline import IS_CODE, tag_set

_IS_TABLE = tag_set("table")
_TABLE_WORDS = 25
_UNSURE_F1, _UNSURE_WORDS = 0.6, 60


def count_losses(choice: Choice) -> LeftOut:
    outline, page, dropped = choice.outline, choice.page, ~choice.keep
    unlinked = page.sizes * (1 - page.link_shares)
    lost, total = outline.totals(dropped * unlinked), outline.totals(page.sizes)
    is_lost_table = _IS_TABLE[outline.tag_codes] & (lost > _TABLE_WORDS) & (lost > 0.6 * total)
    tables = (outline.elements[index] for index in places(is_lost_table))
    is_within = _dropped_within(choice)
    within = page.sizes[is_within]
    return LeftOut(
        kept_words=float(page.sizes[choice.keep].sum()),
        code_blocks=int(np.count_nonzero(IS_CODE[outline.tag_codes] & (lost > 1))),
        tables=sum(not grid.is_layout(table, grid.rows_of(table)) for table in tables),
        comments=_count_comments(choice, lost),
        words_in_paragraphs=float(unlinked[dropped & (unlinked > SENTENCE_WORDS)].sum()),
        words_within=float(within.sum()),
        words_in_doubt=float(page.sizes[_in_doubt(choice) & ~is_within].sum()) if len(within) else 0,
        has_sentence_within=bool((within > SENTENCE_WORDS).any()),
        is_unsure=bool(choice.expected_f1 < _UNSURE_F1 and lost[0] > _UNSURE_WORDS),
    )


def _count_comments(choice: Choice, lost: Array) -> int:
    """Under a post, a comment often has the correction or the fix."""
    outermost = choice.comments(f":is({markup.COMMENTS}):not(:is({markup.COMMENTS}) *)")
    return int(np.count_nonzero(outermost & (lost > 0) & (choice.kept_sizes() == 0))) if outermost.any() else 0


def _in_doubt(choice: Choice) -> Array:
    """The dropped blocks after the content's start, links too, that were not far from being chosen."""
    dropped: Array = ~choice.keep & choice.after_start() & (choice.probabilities > 0.1) & ~choice.page.is_repeat
    return dropped & ~choice.boilerplate_among(dropped) if dropped.any() else dropped


def _dropped_within(choice: Choice) -> Array:
    """The dropped text between the content's first and last blocks, and dropped paragraphs like its own at either end.

    The short lines under the headline are the byline, which the result has as its author and date.
    """
    page, keep = choice.page, choice.keep
    is_sentence = page.sizes > SENTENCE_WORDS
    is_past_byline = np.maximum.accumulate(keep & (is_sentence | choice.is_manual))
    is_inside = choice.amid_content() & (is_past_byline | is_sentence)
    is_inside |= is_sentence & (choice.kept_of_markup() > 0.5)
    dropped: Array = ~keep & is_inside & (page.link_shares < 0.3) & ~page.is_repeat
    return dropped & ~choice.boilerplate_among(dropped) if dropped.any() else dropped
