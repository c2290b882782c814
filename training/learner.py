"""Fit the network: gradients of its few operations, the loss, and the optimiser."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from webpith.content.html.choose.features import Features
from webpith.content.html.choose.network import PAGE_TYPES, Network, sigmoid

WIDTH, EMBEDDING = 32, 16
EPOCHS, PAGES_A_STEP, RATE, DECAY, LARGEST_NORM = 2, 4, 0.004, 0.1, 4
DROPOUT, TOKEN_DROPOUT = 0.1, 0.1
PAGE_TOKEN_DROPOUT, PAGE_FEATURE_DROPOUT, NAMELESS_SHARE = 0.35, 0.08, 0.1
FEWEST_SITES = 12  # that must use a token for it to be learned
TYPE_WEIGHT, DRAFT_WEIGHT, SNIPPET_WEIGHT = 0.15, 0.3, 0.2
_FEATURES = ("page_features", "block_features", "group_features")


@dataclass
class Example:
    site: str
    page_type: str | None
    features: Features
    labels: np.ndarray
    weights: np.ndarray
    """Words in each block or, with snippet labels, how much each label counts."""
    reference_words: int
    """0 with snippet labels."""


class Learner(Network):
    """A network that records each operation, to run them backwards."""

    def __init__(self, vocabulary: np.ndarray, random: np.random.Generator) -> None:
        embeddings = random.normal(0, 0.02, (len(vocabulary) + 1, EMBEDDING)).astype(np.float32)
        embeddings[0] = 0
        super().__init__({"vocabulary": vocabulary, "embeddings": embeddings})
        self.random = random
        self.noise = (random.random(1 << 22, np.float32) > DROPOUT) / np.float32(1 - DROPOUT)
        self.gradients: dict[str, np.ndarray] = {}
        self.tape: list[tuple[np.ndarray, tuple[np.ndarray, ...], Callable]] = []

    _sum_by = Network.sum_by

    def backward(self, *slopes: tuple[np.ndarray, np.ndarray]) -> None:
        """Add to `gradients`, given each output with the slope of the loss against it."""
        flowing = {id(output): slope.astype(np.float32) for output, slope in slopes}
        while self.tape:
            output, inputs, back = self.tape.pop()
            if (slope := flowing.pop(id(output), None)) is not None:
                for value, part in zip(inputs, back(slope), strict=True):
                    flowing[id(value)] = flowing[id(value)] + part if id(value) in flowing else part

    def _record(self, output, inputs, back):
        self.tape.append((output, inputs, back))
        return output

    def _learn(self, name, gradient):
        if name in self.gradients:
            self.gradients[name] += gradient
        else:
            self.gradients[name] = gradient

    def embed(self, tokens):
        rows = self.rows[tokens].astype(int) * (self.random.random(len(tokens)) > TOKEN_DROPOUT)

        def back(slope):
            if "embeddings" not in self.gradients:
                self.gradients["embeddings"] = np.zeros_like(self.weights["embeddings"])
            used, numbers = np.unique(rows, return_inverse=True)
            self.gradients["embeddings"][used] += self._sum_by(slope, numbers, len(used))
            return ()

        return self._record(self.weights["embeddings"].take(rows, axis=0) / np.float32(1 - TOKEN_DROPOUT), (), back)

    def layer(self, name, *inputs):
        if name not in self.weights:
            self._create(name, inputs, WIDTH)
        sums = self.linear(name, *inputs)
        at = self.random.integers(1 << 20)
        gate = (sums > 0) * self.noise[at : at + sums.size].reshape(sums.shape)
        return self._record(sums * gate, (sums,), lambda slope: (slope * gate,))

    def _create(self, name, inputs, width):
        height = sum(value.shape[1] for value in inputs)
        self.weights[name] = self.random.normal(0, height**-0.5, (height, width)).astype(np.float32)
        self.weights[f"{name}_bias"] = np.zeros(width, np.float32)

    def linear(self, name, *inputs):
        if name not in self.weights:
            self._create(name, inputs, len(PAGE_TYPES) if name == "type" else 1)
        joined, matrix = np.concatenate(inputs, axis=1), self.weights[name]

        def back(slope):
            self._learn(name, joined.T @ slope)
            self._learn(f"{name}_bias", slope.sum(axis=0))
            at = 0
            for value in inputs:
                yield slope @ matrix[at : (at := at + value.shape[1])].T

        return self._record(joined @ matrix + self.weights[f"{name}_bias"], inputs, back)

    def add(self, left, right):
        return self._record(left + right, (left, right), lambda slope: (slope, slope))

    def scale(self, values, factors):
        column = factors.astype(np.float32)[:, None]
        return self._record(values * column, (values,), lambda slope: (slope * column,))

    def take(self, values, rows):
        def back(slope):
            if not isinstance(rows, slice):
                return (self._sum_by(slope, rows, len(values)),)
            whole = np.zeros_like(values)
            whole[rows] = slope
            return (whole,)

        return self._record(super().take(values, rows), (values,), back)

    def sum_by(self, values, owners, count):
        return self._record(self._sum_by(values, owners, count), (values,), lambda slope: (slope.take(owners, axis=0),))

    def range_sums(self, values, starts, stops):
        sums = super().range_sums(values, starts, stops)
        return self._record(sums, (values,), lambda slope: (Network.spread(self, slope, starts, stops, len(values)),))

    def spread(self, values, starts, stops, count):
        sums = super().spread(values, starts, stops, count)
        return self._record(sums, (values,), lambda slope: (Network.range_sums(self, slope, starts, stops),))


def _vocabulary(examples: list[Example]) -> np.ndarray:
    by_site = defaultdict(set)
    for example in examples:
        by_site[example.site].update(example.features.name_tokens.tolist(), example.features.text_tokens.tolist())
    sites = Counter(token for tokens in by_site.values() for token in tokens)
    return np.array(sorted(token for token, count in sites.items() if count >= FEWEST_SITES and token), np.uint32)


def _keep_slopes(example: Example, logits: np.ndarray) -> np.ndarray:
    """Of cross-entropy, each block weighted by what it can do to the page's F1."""
    probability, weights = sigmoid(logits[:, 0]), example.weights
    if example.reference_words:
        weights = 2 * (weights + (weights > 0)) / (example.reference_words + probability @ weights + 10)
    else:
        weights = SNIPPET_WEIGHT * weights
    return (weights * (probability - example.labels))[:, None]


def _type_slopes(example: Example, logits: np.ndarray) -> np.ndarray:
    if example.page_type is None:
        return np.zeros_like(logits)
    odds = np.exp(logits - logits.max())
    return TYPE_WEIGHT * (odds / odds.sum() - (np.array(PAGE_TYPES) == example.page_type))


def _blurred(page: Features, random: np.random.Generator, centres: list[np.ndarray]) -> Features:
    """The page with some features and words unknown throughout, so that no single one decides."""
    if random.random() < NAMELESS_SHARE:  # tags but no classes, as hand-written and minified pages come
        tags = page.name_token_names.max() + 1
        page = replace(page, name_tokens=page.name_tokens[:tags], name_token_names=page.name_token_names[:tags])
    changes = {
        name: np.where(random.random(len(centre)) < PAGE_FEATURE_DROPOUT, centre, getattr(page, name))
        for name, centre in zip(_FEATURES, centres, strict=True)
    }
    known = random.random(1024) > PAGE_TOKEN_DROPOUT
    for name in ("name_tokens", "text_tokens"):
        changes[name] = getattr(page, name) * known[getattr(page, name) % 1024]
    return replace(page, **changes)


class Optimiser:
    """Muon for the hidden layers, Adam for the rest."""

    def __init__(self, steps: int) -> None:
        self.steps, self.step = steps, 0
        self.means, self.squares = defaultdict(float), defaultdict(float)

    def update(self, weights: dict[str, np.ndarray], gradients: dict[str, np.ndarray]) -> None:
        self.step += 1
        rate = RATE * min(self.step / 50, 1.02 - self.step / self.steps)
        norm = sum(float(np.vdot(gradient, gradient)) for gradient in gradients.values()) ** 0.5
        for name, gradient in gradients.items():
            gradient /= max(norm / LARGEST_NORM, 1)
            self.means[name] = mean = 0.9 * self.means[name] + 0.1 * gradient
            if gradient.shape[1:] == (WIDTH,):
                move = 0.3 * len(gradient) ** 0.5 * _orthogonal(0.9 * mean + 0.1 * gradient)
            else:
                self.squares[name] = square = 0.99 * self.squares[name] + 0.01 * gradient * gradient
                move = mean / (np.sqrt(square / (1 - 0.99**self.step)) + (4e-4 if name == "embeddings" else 1e-6))
            weights[name] -= rate * (move + DECAY * weights[name])


def _orthogonal(matrix: np.ndarray) -> np.ndarray:
    """About the nearest matrix whose singular values are all 1."""
    values, vectors = np.linalg.eigh(matrix.T @ matrix)
    return matrix @ ((vectors / np.sqrt(np.abs(values) + values[-1] * 1e-4 + 1e-20)) @ vectors.T)


def fit(examples: list[Example], seed: int) -> dict[str, np.ndarray]:
    """The weights of a `Network`."""
    random = np.random.default_rng(seed)
    learner = Learner(_vocabulary(examples), random)
    order = np.concatenate([random.permutation(len(examples)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // PAGES_A_STEP)
    centres = [np.mean([getattr(e.features, name).mean(axis=0) for e in examples], axis=0) for name in _FEATURES]
    optimiser = Optimiser(len(batches))
    for batch in batches:
        for example in (examples[index] for index in batch):
            keep, page_type, draft = learner.logits(_blurred(example.features, random, centres))
            learner.backward(
                (keep, _keep_slopes(example, keep)),
                (draft, DRAFT_WEIGHT * _keep_slopes(example, draft)),
                (page_type, _type_slopes(example, page_type)),
            )
        learner.gradients["embeddings"][0] = 0  # the unknown token stays silent
        optimiser.update(learner.weights, learner.gradients)
        learner.gradients.clear()
    return dict(learner.weights)
