"""Tell a site's failure from a change to its pages. Pure.

A notice (maintenance, a rate limit, a login form, "not found" with status 200) comes in place of a page's text. One
page gives it away by collapsing into a few words, or by losing its title, subject and menu at once. Several give it
away by becoming alike, where they used to differ.
"""

from collections.abc import Collection, Sequence
from urllib.parse import urlsplit

from msgspec import Struct

from .differences import Difference, distance
from .names import page_stem

_ALIKE = 0.5
_KEYS = 6
_GROUPS_A_KEY = 8
_NEW_PAGES = 3  # with no old text to go by, it takes this many
_FOREIGN_PAGES = 3  # more of them, unless they are alike, are a site that was written anew


class Notice(Struct):
    """A page that seems to show a notice."""

    difference: Difference
    others: int
    """How many other pages show it too."""


def find_notices(differences: Sequence[Difference], without_menu: Collection[str]) -> list[Notice]:
    """`without_menu` has those of the unrelated pages that link to no other page of the site."""
    foreign = without_menu if len(without_menu) <= _FOREIGN_PAGES else ()
    found = []
    for group in _alike(differences):
        changed = [member for member in group if not member.is_new]
        if _have_converged(changed) or _is_repeated_notice(group):
            found += [Notice(member, len(group) - 1) for member in group]
        elif suspect := [page for page in changed if page.is_collapse or page.has_notice_phrase or page.url in foreign]:
            titles = {member.new_title for member in suspect}
            found += [Notice(member, len(suspect) - 1) for member in suspect]
            found += [Notice(member, len(suspect)) for member in group if member.is_new and member.new_title in titles]
    return found


def _alike(differences: Sequence[Difference]) -> list[list[Difference]]:
    """Group the pages that now have nearly the same text. Each is only compared with groups that share a hash."""
    groups: list[list[Difference]] = []
    by_key: dict[int, list[list[Difference]]] = {}
    for difference in differences:
        keys = difference.new_sample[:_KEYS] or [0]
        candidates = {id(group): group for key in keys for group in by_key.get(key, [])[-_GROUPS_A_KEY:]}
        for group in candidates.values():
            if distance(group[0].new_sample, difference.new_sample) <= _ALIKE:
                group.append(difference)
                break
        else:
            groups.append([difference])
            for key in keys:
                by_key.setdefault(key, []).append(groups[-1])
    return groups


def _have_converged(changed: Sequence[Difference]) -> bool:
    """Pages made from one template were always alike, and an edit to the template leaves each its title."""

    def has_neared(first: Difference, other: Difference) -> bool:
        shares_title = other.old_title != first.old_title and other.new_title == first.new_title
        nearing = distance(other.old_sample, first.old_sample) - distance(other.new_sample, first.new_sample)
        return shares_title or nearing >= _ALIKE

    return any(has_neared(changed[0], other) for other in changed[1:])


def _is_repeated_notice(group: Sequence[Difference]) -> bool:
    """One page about an error may have several addresses, but they end in the same name."""
    alike = [member for member in group if member.has_notice_phrase and member.new_title == group[0].new_title]
    parts = [urlsplit(member.url) for member in alike]
    return len({page_stem(part.fragment or part.path) for part in parts}) >= _NEW_PAGES
