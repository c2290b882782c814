"""The features of a block that the elements around it give."""

import numpy as np

from .arrays import Array, copies_of, covered, inherited, prefix_sums
from .outline import HEADING_TAGS, Outline, tag_set
from .text_features import TextFeatures

_IS_IMAGE, _IS_CONTROL = tag_set("img video iframe"), tag_set("input button")
_WITHIN_PAGE, _WITHIN_SITE, _BEYOND = range(3)  # how far a link leads
_ENCLOSURES = (
    *("main", "article", "nav", "header", "footer", "aside", "form", "li", "table", "dl", "pre", "code", "p"),
    *("blockquote", "figure", "button label", "b strong", "i em", "time small", "h2", "h1", HEADING_TAGS),
)
# An element has a bit for how far it leads, if it is a link, and one for each of the enclosures that it is.
_BITS = np.arange(3 + len(_ENCLOSURES), dtype=np.int32)[:, None]
_BITS_OF_TAG = np.bitwise_or.reduce(np.array([tag_set(tags) for tags in _ENCLOSURES]) << _BITS[3:])


class MarkupFeatures:
    """What the elements around each block and group say, in `counts` and `shares` as for text."""

    def __init__(self, outline: Outline, url: str, text: TextFeatures, styles: Array) -> None:
        count, codes, owners, site = outline.count, outline.tag_codes, outline.owners, "/".join(url.split("/")[:3])
        group_styles = styles[outline.groups]
        pairs = styles[owners] * len(styles) + group_styles[outline.group_of_block]
        self.ids = np.sort(pairs).searchsorted(pairs)

        bits = _BITS_OF_TAG[codes]
        bits[outline.links] = [0 if target is None else 1 << _reach(target, site) for target in outline.targets]
        enclosed = _shares_by_bit(outline, text, inherited(outline.parents, bits))
        self.is_h1, self.is_heading = enclosed[-2:] > 0
        links, images, controls = (
            np.bincount(outline.starts[chosen], minlength=count + 1)
            for chosen in (outline.links, _IS_IMAGE[codes], _IS_CONTROL[codes])
        )
        if outline.folds:
            runs, targets, link_counts, link_shares = map(list, zip(*outline.folds, strict=True))
            blocks = outline.block_of_run[runs]
            enclosed[[_reach(target, site) for target in targets], blocks] += link_shares
            links[blocks] += link_counts
        self.link_shares = np.minimum(enclosed[:3].sum(axis=0), 1)

        starts, stops = outline.starts[outline.groups], outline.stops[outline.groups]
        self.depths = covered(starts, stops, count)
        self.counts = [links[:-1], text.sizes / (links[:-1] + 1), self.depths]
        self.shares = [
            *enclosed,
            *(self.link_shares, self.link_shares > 0.9),
            *(images[:-1] > 0, images[1:] > 0, controls[:-1] > 0, controls[1:] > 0),
            outline.stops[owners] - outline.starts[owners] > 1,
        ]
        self.group_counts = [
            *(sums[stops] - sums[starts] for sums in map(prefix_sums, (images, controls))),
            copies_of(group_styles * len(styles) + outline.group_parents) - 1,
            np.bincount(group_styles)[group_styles] - 1,
            np.bincount(outline.group_parents, minlength=len(starts)),
            np.bincount(outline.group_of_block, minlength=len(starts)),
        ]


def _shares_by_bit(outline: Outline, text: TextFeatures, bits: Array) -> Array:
    """For each bit and block, the share of the block's text whose elements have that bit."""
    lengths = (text.run_edges[1:] - text.run_edges[:-1]).astype(np.int32)
    runs = (lengths > 1).nonzero()[0]  # of a huge page, most runs are not sampled
    counted = (bits[outline.holders[runs]] >> _BITS & 1) * lengths[runs]
    shares: Array = np.add.reduceat(counted, runs.searchsorted(outline.block_edges[:-1]), axis=1) / text.block_lengths
    return shares


def _reach(target: str, site: str) -> int:
    if target.startswith(("#", "javascript:")):
        return _WITHIN_PAGE
    return _BEYOND if target.startswith(("http", "//")) and not target.startswith(site) else _WITHIN_SITE
