"""Remove the blocks that were not chosen from the tree."""

import numpy as np
from turbohtml import Element

from .arrays import Array, places, prefix_sums
from .outline import Outline, tag_set

_IS_BOILERPLATE = tag_set("nav header footer form")
_IS_FIGURE = tag_set("figure")


def prune(outline: Outline, keep: Array) -> None:
    """Remove each element that holds no kept text, but for images, anchors and the like beside such text."""
    parents, starts, stops = outline.parents, outline.run_starts, outline.run_stops
    kept_runs = keep[outline.block_of_run]
    sums = prefix_sums(kept_runs)
    kept = sums[stops] - sums[starts]
    # The lowest element that holds all the content: what stands beside it is the site's, such as a logo.
    root = np.flatnonzero(kept == kept[0])[-1]
    padded = np.concatenate([[False], kept_runs, [False]])
    before, after = padded[starts], padded[stops + 1]
    is_beside = (before | after) & (parents >= root) & ~_IS_BOILERPLATE[outline.tag_codes]
    stays = (kept > 0) | (~outline.has_text & is_beside)
    holds_loose_text = np.bincount(outline.owners[keep], minlength=len(parents)) > 0

    for index in places(~stays & (kept[parents] > 0)):
        element = outline.elements[index]
        if _IS_FIGURE[outline.tag_codes[index]] and before[index] and after[index] and (image := element.find("img")):
            element.replace_with(Element("p", None, [image]))
        elif holds_loose_text[parents[index]] and outline.is_block[index]:
            element.replace_with(Element("div"))  # or the paragraphs on either side would run together
        else:
            element.extract()
    for run in places(~kept_runs & (kept[outline.holders] > 0)):
        outline.runs[run].extract()
