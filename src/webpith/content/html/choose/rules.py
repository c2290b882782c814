"""From the network's probabilities to a choice that a reader can rely on.

The network learned from labels that prize brevity. These rules add what it must never get wrong: half a table, a
manual with a hole in it, a thread without its short posts.
"""

import numpy as np

from . import articles, manuals, markup, threads
from .arrays import Array, places
from .choice import Choice
from .features import Features
from .outline import EDGE_BLOCKS, IS_AROUND, IS_CODE, Outline, tag_set

_IS_H1, _IS_LANDMARK, _IS_LIST = tag_set("h1"), tag_set("main article"), tag_set("ul ol")
_IS_BOX = tag_set("div section footer dialog aside td nav")
_LONGEST_NOTICE = 120  # words
_LONGEST_LABEL = 6  # words
_UNIT_SHARE = 0.35  # of a table or list that must be chosen for it to stay


def decide(outline: Outline, page: Features, probabilities: Array, types: dict[str, float]) -> Choice:
    """Lower some probabilities, cut, then add what belongs with the kept blocks. Some block is always kept."""
    choice = Choice(outline, page, probabilities, types)
    _demote_notices(choice)
    if choice.is_small:
        manuals.demote_surroundings(choice)
    is_article = types["article"] > 0.5 and not choice.is_small
    comments = markup.ANY_COMMENTS if is_article and types["forum"] < 0.05 else markup.BLOG_COMMENTS
    is_blog_post = bool(page.comment_bearers) and articles.demote_comments(choice, comments)
    may_be_thread = (types["forum"] > 0.1 or choice.is_small) and not is_blog_post
    if is_article:
        articles.demote_beyond_article(choice)
    choice.cut()
    _settle_units(choice, choice.keep, _UNIT_SHARE)
    settled = choice.keep.copy()
    _keep_headline(choice)
    _keep_lone_text(choice)
    if page.comment_bearers:
        threads.keep_comments_of_a_thread(choice)
    if may_be_thread:
        threads.keep_posts(choice, is_forum=types["forum"] > 0.5)
    if choice.is_manual:
        manuals.fill_gaps(choice)
    _keep_paragraphs(choice)
    if not may_be_thread:  # there, such a list is the controls under a short post
        _keep_labelled_links(choice)
    if is_article:
        articles.keep_rest_of_article(choice)
    _keep_code(choice)
    if types["product"] < 0.5:  # a shop's other tabs are reviews and terms of delivery
        _keep_tab_sets(choice)
    _settle_units(choice, choice.keep & ~settled, 0)
    _keep_headings(choice)
    if is_article:
        articles.drop_second_copy(choice)
    if outline.count == 2 * EDGE_BLOCKS:
        _keep_bulk(choice)
    return choice


def _demote_notices(choice: Choice) -> None:
    """Beside very little content, a consent notice or a footer can pass for some."""
    outline, headline = choice.outline, choice.page.headline
    is_suspect = (outline.totals(choice.probabilities > 0.05) > 0) & (choice.element_sizes < _LONGEST_NOTICE)
    is_suspect &= _IS_BOX[outline.tag_codes] & ((outline.starts > headline) | (outline.stops <= headline))
    if not choice.is_small:
        is_suspect &= outline.totals(outline.inside(_IS_LANDMARK[outline.tag_codes])) == 0
    for index in places(is_suspect):
        element = outline.elements[index]
        if markup.is_notice(element) or (choice.is_small and markup.is_page_edge(element)):
            choice.demote(choice.blocks(index))
    if choice.sizes[-1] < 30 and markup.RIGHTS.match(outline.block_text(outline.count - 1)):
        choice.demote(slice(-1, None))


def _settle_units(choice: Choice, touched: Array, bar: float) -> None:
    """Keep a table, list or box whole if more than `bar` of it was chosen, or else drop it whole."""
    outline, kept = choice.outline, choice.kept_sizes()
    is_split = (outline.totals(touched) > 0) & (outline.totals(~choice.keep) > 0)
    is_wanted = kept > bar * choice.element_sizes
    settled = 0
    # What holds much of the content though most of it was turned down is a grid of cards, whatever its tag.
    for index in places(is_split & (is_wanted | (kept < 0.2 * kept[0]))):
        start, stop = outline.starts[index], outline.stops[index]
        if start >= settled and markup.is_unit(outline.elements[index], stop - start):
            choice.keep[start:stop], settled = is_wanted[index], stop
    if not choice.keep.any():
        choice.keep[choice.probabilities.argmax()] = True


def _keep_headline(choice: Choice) -> None:
    """Keep the h1 above the content, unless it is only the site's name."""
    outline, mass = choice.outline, (choice.keep * choice.sizes).cumsum()
    h1s = outline.starts[_IS_H1[outline.tag_codes] & outline.has_text]
    h1s = h1s[h1s <= mass.searchsorted(mass[-1] / 2)]
    if choice.page.headline in h1s and not choice.is_link[choice.page.headline] and choice.keep[h1s].any():
        choice.keep[choice.page.headline] = True
    elif len(h1s) and not choice.keep[h1s].any():
        block = choice.page.headline if choice.page.headline in h1s else h1s[-1]
        choice.keep[block] = (
            not choice.is_link[block] or choice.probabilities[block] > 0.03 or choice.within(choice.container())[block]
        )


def _keep_lone_text(choice: Choice) -> None:
    """A title alone is not the content of a page that says more under it."""
    below = choice.page.headline + 1
    if choice.page.has_title and choice.keep.sum() == 1 and choice.keep[below - 1] and below < choice.outline.count:
        choice.keep[below] = not choice.boilerplate[below]


def _keep_bulk(choice: Choice) -> None:
    """The unscored middle of a huge page stays, and with it what the two ends hold in the same markup."""
    markup_ids = choice.page.markup_ids
    choice.keep |= np.isin(markup_ids, markup_ids[EDGE_BLOCKS - 10 : EDGE_BLOCKS + 10])
    choice.keep[EDGE_BLOCKS] = True


def _keep_paragraphs(choice: Choice) -> None:
    """Leave no paragraph out amid others in the same markup that stay."""
    is_prose = (choice.sizes > 8) & (choice.page.link_shares < 0.3) & (choice.probabilities > 0.1)
    kept_of_markup = choice.kept_of_markup()
    choice.keep |= (kept_of_markup > 0.8) & is_prose & choice.amid_content()
    choice.keep |= (kept_of_markup > 0.99) & (np.bincount(choice.page.markup_ids)[choice.page.markup_ids] > 300)


def _keep_labelled_links(choice: Choice) -> None:
    """A short line that stays, such as "Further reading", keeps the likely list of links that it announces."""
    is_label = choice.keep & ~choice.is_link & (choice.sizes < _LONGEST_LABEL)
    is_list = np.append(False, is_label[:-1]) & ~choice.keep & choice.is_link & (choice.probabilities > 0.25)
    is_list &= choice.sizes > _LONGEST_LABEL
    if is_list.any():
        is_list &= choice.outline.inside(_IS_LIST[choice.outline.tag_codes])
        choice.keep |= is_list & ~choice.boilerplate_among(is_list)


def _keep_code(choice: Choice) -> None:
    code = choice.outline.inside(IS_CODE[choice.outline.tag_codes])
    if (code & ~choice.keep).any():
        choice.keep |= code & (choice.within(choice.container()) | choice.amid_content() | (choice.probabilities > 0.1))


def _keep_tab_sets(choice: Choice) -> None:
    outline = choice.outline
    panels = places(outline.matching("[data-tab-set]"))
    sets = [outline.elements[panel].attr("data-tab-set") for panel in panels]
    chosen = {name for panel, name in zip(panels, sets, strict=True) if choice.keep[choice.blocks(panel)].any()}
    for panel, name in zip(panels, sets, strict=True):
        choice.keep[choice.blocks(panel)] |= name in chosen


def _keep_headings(choice: Choice) -> None:
    """Keep the heading, or two, right above kept text."""
    outline = choice.outline
    is_heading = choice.page.is_heading & ~outline.inside(IS_AROUND[outline.tag_codes])
    for _ in range(2):
        choice.keep[:-1] |= (
            is_heading[:-1] & choice.keep[1:] & (choice.probabilities[:-1] > np.where(choice.is_link[:-1], 0.2, 0.03))
        )
