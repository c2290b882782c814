"""Rules for a manual or a short page: all stays that does not call itself a menu or the like."""

import numpy as np

from . import markup
from .arrays import Array, places
from .choice import Choice
from .outline import IS_AROUND

_LONGEST_OPENING = 150  # words


def demote_surroundings(choice: Choice) -> None:
    """On a short page the menus outweigh the content, so go by where its title stands."""
    outline, headline = choice.outline, choice.page.headline
    if not choice.page.is_heading[headline]:
        return
    choice.demote(choice.is_link & (np.arange(outline.count) < headline))
    holders = places((outline.starts <= headline) & (outline.stops > headline + 1))
    main = next((index for index in holders if markup.is_main(outline.elements[index])), None)
    if main is not None:
        choice.demote(~choice.within(main))
    elif holders and outline.tags[holders[-1]] not in ("header", "hgroup"):
        is_after = outline.has_text & outline.is_block & (outline.starts >= outline.stops[holders[-1]])
        for index in places(is_after):
            if markup.is_boilerplate(outline.elements[index]):
                choice.demote(choice.within(index) & choice.is_link)


def fill_gaps(choice: Choice) -> None:
    """In a manual or a short page, all but the boilerplate around the chosen text is content too."""
    container, is_link, is_likely = choice.container(), choice.is_link, choice.probabilities > 0.1
    is_sure, at_container = markup.is_landmark(choice.outline.elements[container]), choice.within(container)
    choice.keep &= ~(choice.boilerplate & is_link & ~at_container)
    if not is_sure:  # a sidebar may share the container with the text, but stands before all of it
        first = (choice.keep & ~choice.boilerplate).argmax()
        choice.keep[:first] &= np.arange(first) == choice.page.headline
    choice.keep |= (
        choice.amid_content() & ~choice.boilerplate & (~is_link | at_container | (choice.probabilities > 0.02))
    )
    _keep_opening(choice, at_container, is_sure=is_sure)
    # An aside or footer without links, between two parts of the text, is the author's.
    is_aside = IS_AROUND[choice.outline.tag_codes] & (choice.outline.totals(choice.page.link_shares) == 0)
    choice.keep |= choice.outline.inside(is_aside) & choice.amid_content() & at_container
    rest = choice.after_start() & ~choice.boilerplate
    is_enclosed = is_sure or markup.calls_itself_content(choice.outline.elements[container])
    choice.keep |= rest & at_container & ~is_link & (is_likely | is_enclosed)
    if not choice.is_small:
        choice.keep |= rest & is_likely & ~is_link & (choice.sizes > 12)
    links = rest & at_container & is_link
    choice.keep |= links & ((choice.probabilities > 0.25) | (choice.page.link_shares < 0.9))
    if is_enclosed:  # a section of nothing but links, such as "See also"
        sections, is_heading = choice.page.sections, choice.page.is_heading
        has_text = np.bincount(sections, choice.keep & ~is_link & ~is_heading, choice.outline.count) > 0
        choice.keep |= links & choice.keep[sections] & ~has_text[sections]
    last = len(choice.keep) - 1 - choice.keep[::-1].argmax()
    if choice.page.is_heading[last]:  # it would stand over nothing, as "Section index" does without its links
        choice.keep |= at_container & is_link & (choice.page.sections == last) & (choice.probabilities > 0.02)
    # Where links outweigh the text beside them, they are the point of the page.
    is_index = choice.sizes[links].sum() > 0.5 * choice.sizes[choice.keep & ~is_link].sum()
    if is_index and (is_sure or (links & is_likely).any()):
        choice.keep |= links


def _keep_opening(choice: Choice, at_container: Array, *, is_sure: bool) -> None:
    """Keep a manual's title, and what stands between it and the chosen text: a package, an include, a version."""
    outline, first, headline = choice.outline, int(choice.keep.argmax()), choice.page.headline
    opening = (np.arange(outline.count) < first) & ~choice.boilerplate
    is_near = choice.page.has_title and choice.sizes[headline:first][opening[headline:first]].sum() < _LONGEST_OPENING
    is_under_title = is_near & (np.arange(outline.count) >= headline)
    is_plain = (choice.page.link_shares < 0.9) & (choice.sizes > 0.5)
    choice.keep |= opening & is_plain & (is_under_title | (at_container & (is_sure | ~choice.is_link)))
