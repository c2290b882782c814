"""The small neural network that scores blocks.

It is a graph network over the page's tree:

1. Each block of text, and each group of blocks that an element wraps, gets a vector from its numeric features and the
   embeddings of its hashed words and class names.
2. Upwards, each group aggregates its blocks and its parent. Downwards, each block aggregates the groups around it,
   its neighbours, its heading, and the blocks in the same markup.
3. A draft of each block's probability shows where the content seems to lie, and step 2 runs again with that.
4. Linear layers give the log-odds that each block is content, and those of the page's type.

`training/` subclasses `Network` to get gradients of the same arithmetic.
"""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from .arrays import Array, prefix_sums
from .features import Features
from .words import HASH_BITS

MODEL_FILE = Path(__file__).with_name("model.npy")  # one record with a field for each array: .npz would load zipfile
PAGE_TYPES = ("article", "documentation", "forum", "product", "collection", "listing", "service")
_WINDOW = 6  # blocks to each side
_BATCH = 4096  # rows at a time, to bound the memory of a huge page
_SLAB = 16  # rows: BLAS hands larger products to threads, which then spin


class Network:
    """The forward pass, in a few array operations that the learner can record."""

    def __init__(self, weights: Mapping[str, Array]) -> None:
        self.weights = weights
        self.rows = np.zeros(1 << HASH_BITS, np.uint16)
        self.rows[weights["vocabulary"]] = np.arange(1, len(weights["vocabulary"]) + 1)

    def predict(self, page: Features) -> tuple[Array, dict[str, float]]:
        """The probability that each block is content, and that of each type of page."""
        keep, types, _ = self.logits(page)
        odds = np.exp(types[0] - types.max())
        kinds = dict(zip(PAGE_TYPES, (odds / odds.sum()).tolist(), strict=True))
        # On unseen sites the network is surer than it should be, least so on articles, whose edges are clear.
        article = kinds["article"]
        return sigmoid((0.55 + 0.25 * article) * keep[:, 0].astype(float) - 0.3 * article), kinds

    def logits(self, page: Features) -> tuple[Array, Array, Array]:
        """The log-odds that each block is content, those of `PAGE_TYPES`, and the first round's draft of the former."""
        count, starts, stops = len(page.sizes), page.group_starts, page.group_stops
        names = self.bag(self.embed(page.name_tokens), page.name_token_names, page.name_token_names.max() + 1)
        uses = self.scale(self.take(names, page.use_names), page.use_weights)
        markup = self.bag(uses, page.use_places, count + len(starts))
        text = self.bag(self.embed(page.text_tokens), page.text_token_blocks, count)
        blocks = self.layer("blocks", page.block_features, text, self.take(markup, slice(count)))
        groups = self.layer("groups", page.group_features, self.take(markup, slice(count, None)))
        whole = self.layer("whole", page.page_features, self.take(markup, slice(count, count + 1)))
        groups = self.add(groups, self.take(whole, np.zeros(len(starts), int)))

        here = np.arange(count)
        weights = np.sqrt(np.minimum(page.sizes, 200) + 1)
        weight_sums = prefix_sums(weights)
        lows = np.concatenate([np.maximum(here - _WINDOW, 0), here + 1, starts])
        highs = np.concatenate([here, np.minimum(here + 1 + _WINDOW, count), stops])
        per_range = 1 / (weight_sums[highs] - weight_sums[lows] + 1)
        per_markup = 1 / np.maximum(np.bincount(page.markup_ids, weights), 1)
        per_depth = 0.5 / np.sqrt(page.depths)
        neighbours = (np.maximum(here - 1, 0), np.minimum(here + 1, count - 1), page.sections)
        enclosing = (page.group_of_block, page.group_parents[page.group_of_block], np.zeros(count, int))
        block_shares: tuple[Array, ...] = ()
        group_shares: tuple[Array, ...] = ()
        for round_number in range(2):
            if round_number:
                draft = self.linear("draft", blocks)
                block_shares, group_shares = _shares(page, draft[:, 0])
            weighted = self.scale(blocks, weights)
            means = self.scale(self.range_sums(weighted, lows, highs), per_range)
            markup_means = self.scale(self.sum_by(weighted, page.markup_ids, len(per_markup)), per_markup)
            members, parents = self.take(means, slice(2 * count, None)), self.take(groups, page.group_parents)
            groups = self.add(groups, self.layer(f"up{round_number}", groups, members, parents, *group_shares))
            surroundings = (
                self.scale(self.spread(groups, starts, stops, count), per_depth),
                *(self.take(groups, rows) for rows in enclosing),
                *(self.take(blocks, rows) for rows in neighbours),
                self.take(means, slice(count)),
                self.take(means, slice(count, 2 * count)),
                self.take(markup_means, page.markup_ids),
            )
            blocks = self.add(blocks, self.layer(f"down{round_number}", blocks, *surroundings, *block_shares))
        return self.linear("keep", blocks), self.linear("type", self.take(groups, slice(1))), draft

    def bag(self, values: Array, owners: Array, count: int) -> Array:
        return self.scale(self.sum_by(values, owners, count), 1 / np.sqrt(np.bincount(owners, minlength=count) + 1))

    def embed(self, tokens: Array) -> Array:
        return self.weights["embeddings"].take(self.rows.take(tokens), axis=0)

    def layer(self, name: str, *inputs: Array) -> Array:
        outputs = self.linear(name, *inputs)
        return np.maximum(outputs, 0, out=outputs)

    def linear(self, name: str, *inputs: Array) -> Array:
        matrix, count = self.weights[name], len(inputs[0])
        joined = np.empty((count + -count % _SLAB, len(matrix)), np.float32)
        np.concatenate(inputs, axis=1, out=joined[:count])
        joined[count:] = 0
        outputs: Array = (joined.reshape(-1, _SLAB, len(matrix)) @ matrix).reshape(len(joined), -1)[:count]
        outputs += self.weights[f"{name}_bias"]
        return outputs

    def add(self, left: Array, right: Array) -> Array:
        return left + right

    def scale(self, values: Array, factors: Array) -> Array:
        return values * factors.astype(np.float32)[:, None]

    def take(self, values: Array, rows: Array | slice) -> Array:
        return values[rows] if isinstance(rows, slice) else values.take(rows, axis=0)

    def sum_by(self, values: Array, owners: Array, count: int) -> Array:
        sums = np.zeros((count, values.shape[1]), np.float32)
        cells = np.arange(sums.size).reshape(sums.shape)  # `add.at` is fast only on flat arrays
        for start in range(0, len(owners), _BATCH):
            rows = slice(start, start + _BATCH)
            np.add.at(sums.ravel(), cells.take(owners[rows], axis=0).ravel(), values[rows].ravel())
        return sums

    def range_sums(self, values: Array, starts: Array, stops: Array) -> Array:
        sums = prefix_sums(values, np.float32)
        totals: Array = sums.take(stops, axis=0) - sums.take(starts, axis=0)
        return totals

    def spread(self, values: Array, starts: Array, stops: Array, count: int) -> Array:
        """For each of `count` places, the sum of the values whose range covers it."""
        steps = Network.sum_by(self, values, starts, count + 1) - Network.sum_by(self, values, stops, count + 1)
        return steps[:count].cumsum(axis=0)


def sigmoid(logits: Array) -> Array:
    odds: Array = np.exp(np.minimum(np.maximum(logits, -30), 30))
    odds /= 1 + odds
    return odds


def _shares(page: Features, draft: Array) -> tuple[tuple[Array], tuple[Array]]:
    """How the content that the last round found lies around each block and group: rivals for the page show here."""
    probability = sigmoid(draft)
    mass = probability * page.sizes
    sums, rest = prefix_sums(mass), prefix_sums(page.sizes - mass)
    total, starts, stops = sums[-1] + 1, page.group_starts, page.group_stops
    within, others = sums[stops] - sums[starts], rest[stops] - rest[starts]
    fit = 2 * within / (total + within + others)
    best = fit.argmax()
    here = np.arange(len(mass))
    of_groups = [
        within / total,
        within / (within + others + 1),
        fit,
        fit / (fit[best] + 0.01),
        sums[starts] / total,
        1 - sums[stops] / total,
        np.full(len(fit), np.log(total) / 3 - 2),
    ]
    of_blocks = [
        probability,
        sums[:-1] / total,
        np.bincount(page.markup_ids, mass)[page.markup_ids] / total,
        here < starts[best],
        here >= stops[best],
        np.tanh((sums[:-1] - sums[page.headline]) / 300),
        np.tanh((rest[:-1] - rest[page.headline]) / 300),
        (within / total)[page.group_of_block],
    ]
    return (np.array(of_blocks, np.float32).T,), (np.array(of_groups, np.float32).T,)


@cache
def shipped_network() -> Network:
    record = np.load(MODEL_FILE)
    names = record.dtype.names
    return Network({name: record[name].astype(np.int32 if name == "vocabulary" else np.float32) for name in names})
