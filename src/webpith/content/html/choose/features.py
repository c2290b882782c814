"""What the network is told about a page. Training and use share this code."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from webpith.content.html.prepare import Prepared

from .arrays import Array, nearest, prefix_sums
from .markup_features import MarkupFeatures
from .names import Names
from .outline import Outline
from .text_features import TextFeatures


@dataclass(slots=True)
class Features:
    """Features, tokens and ranges for the blocks and groups of one page."""

    sizes: Array
    """The length of each block, in about the words that English would need."""
    link_shares: Array
    styles: Array
    """For each element, a number that is equal where tag and classes are; 0 without classes."""
    headline: int
    """The block most likely to be the page's title."""
    has_title: bool
    """Whether that block says what the title does."""
    comment_bearers: list[int]
    """The elements with "comment" in a class, an id or another name."""
    is_repeat: Array
    """Whether an earlier block has the same words."""
    is_heading: Array
    page_features: Array
    block_features: Array
    group_features: Array
    text_tokens: Array
    text_token_blocks: Array
    name_tokens: Array
    name_token_names: Array
    """The number of each token's name, as `Names` gives it."""
    use_names: Array
    use_places: Array
    """Where each use of a name is: a block, or the number of blocks plus a group."""
    use_weights: Array
    group_starts: Array
    group_stops: Array
    group_parents: Array
    group_of_block: Array
    depths: Array
    """How many groups each block is in."""
    markup_ids: Array
    """Equal for blocks in the same markup."""
    sections: Array
    """For each block, the heading above it."""


def describe(outline: Outline, page: Prepared) -> Features:
    """The features of a page that has text."""
    url = page.metadata.addresses.page
    path = url.partition("//")[2].partition("/")[2]
    text = TextFeatures(outline, [page.title, path, page.metadata.description])
    names = Names(outline, url, page.metadata.meta.get("og:type", ""), text)
    markup = MarkupFeatures(outline, url, text, names.styles)
    sizes, count, blocks, is_heading = text.sizes, outline.count, np.arange(outline.count), markup.is_heading
    prose = sizes * (1 - markup.link_shares) * np.minimum(sizes / 25, 1)
    headline = int((text.title_match * (1.5 + is_heading - markup.link_shares) + markup.is_h1 * (sizes > 0)).argmax())
    sums = prefix_sums(np.array([sizes, prose, sizes * markup.link_shares, is_heading, sizes * text.repeated]).T)
    size_before, prose_before, links_before = sums[:-1, :3].T
    page_size, page_prose = sums[-1, :2] + 1
    markup_counts, markup_sizes, markup_prose = (np.bincount(markup.ids, v)[markup.ids] for v in (None, sizes, prose))

    starts, stops, parents = outline.starts[outline.groups], outline.stops[outline.groups], outline.group_parents
    group_size, group_prose, group_links, group_headings, group_repeated = (sums[stops] - sums[starts]).T
    group_size += 1
    prose_share, prose_before_group = group_prose / page_prose, prose_before[starts]
    own_prose = np.bincount(outline.group_of_block, prose, len(starts))
    richness = own_prose + np.bincount(parents[1:], own_prose[1:], len(starts)) / 2
    richest = int(richness.argmax())
    has_headline = (starts <= headline) & (headline < stops)
    has_richest = (starts <= starts[richest]) & (stops[richest] <= stops)

    block_counts = [
        *(*text.counts, *markup.counts, markup_counts, markup_sizes / markup_counts, count - blocks),
        *(blocks - headline, prose_before - prose_before[headline], links_before - links_before[headline]),
    ]
    block_shares = [
        *(*text.shares, *markup.shares, markup_prose / page_prose, prose / page_prose),
        *(blocks / count, size_before / page_size, prose_before / page_prose),
        *(blocks == headline, blocks > headline, blocks < starts[richest], blocks >= stops[richest]),
        *(prose_share[nearest(parents, has)][outline.group_of_block] for has in (has_headline, has_richest)),
    ]
    group_counts = [
        *(*markup.group_counts, group_size, stops - starts, group_size / (stops - starts), group_headings),
        prose_before_group - prose_before[headline],
    ]
    group_shares = [
        *(group_prose / group_size, group_links / group_size, group_repeated / group_size),
        *(group_size / page_size, prose_share),
        *(has_headline, has_richest, starts > headline, is_heading[starts], outline.groups == 0),
        *(richness / (richness[richest] + 1), group_size / group_size[parents]),
        *(prose_before_group / page_prose, 1 - prose_before_group / page_prose - prose_share),
    ]
    path = path.partition("?")[0].strip("/")
    page_counts = [text.prices, np.count_nonzero(markup.is_h1)]
    page_shares = [
        *(bool(url) and not path, min(path.count("/"), 4) / 4, min(path.rpartition("/")[2].count("-"), 8) / 8),
        *(markup_prose.max() / page_prose, richness[richest] / page_prose, prose_share[has_headline][-1]),
        *(text.title_match[headline], size_before[headline] / page_size),
    ]
    return Features(
        sizes=sizes,
        link_shares=markup.link_shares,
        styles=names.styles * names.is_spelled[names.styles],
        headline=headline,
        has_title=bool(text.title_match[headline] > 0.3),
        comment_bearers=names.comment_bearers.tolist(),
        is_repeat=text.is_repeat,
        is_heading=is_heading,
        page_features=_matrix(page_counts, page_shares)[None],
        block_features=_matrix(block_counts, block_shares),
        group_features=_matrix(group_counts, group_shares),
        text_tokens=text.tokens,
        text_token_blocks=text.token_blocks,
        name_tokens=names.tokens,
        name_token_names=names.token_names,
        use_names=names.use_names,
        use_places=names.use_places,
        use_weights=names.use_weights,
        group_starts=starts,
        group_stops=stops,
        group_parents=parents,
        group_of_block=outline.group_of_block,
        depths=markup.depths,
        markup_ids=markup.ids,
        sections=np.maximum.accumulate(blocks * is_heading),
    )


def _matrix(counts: list[Any], shares: list[Any]) -> Array:
    """A column for each feature. Counts go in as logarithms that level off, so a huge page looks like a large one."""
    rows = np.array(counts + shares, np.float32)
    rows[: len(counts)] = np.arcsinh(rows[: len(counts)].clip(-3000, 3000)) / 4
    return rows.T
