"""Sums over ranges and trees, with no loop in Python.

A page's arrays are short, so the time goes into the number of calls to numpy, and hardly into their length.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def integers(values: Iterable[int]) -> Array:
    return np.fromiter(values, np.intp)


def places(chosen: Array) -> list[int]:
    found: list[int] = chosen.nonzero()[0].tolist()
    return found


def prefix_sums(values: Array, dtype: type = float) -> Array:
    """Sums along the first axis, such that `sums[stop] - sums[start]` is the total of a range."""
    sums: Array = np.zeros((len(values) + 1, *values.shape[1:]), dtype)
    sums[1:] = values
    return np.add.accumulate(sums, out=sums)


def covered(starts: Array, stops: Array, length: int) -> Array:
    """How many of the ranges cover each of `length` places."""
    steps = np.bincount(starts, minlength=length + 1) - np.bincount(stops, minlength=length + 1)
    return steps[:length].cumsum()


def nearest(parents: Array, wanted: Array) -> Array:
    """For each node of a tree, itself or its closest ancestor that is `wanted`; failing that the root, 0."""
    found = np.where(wanted, np.arange(len(parents)), parents)
    while not ((further := found[found]) == found).all():
        found = further
    return found


def inherited(parents: Array, bits: Array) -> Array:
    """For each node of a tree, its own bits and those of all its ancestors. The root, 0, has none."""
    while parents.any():
        bits, parents = bits | bits[parents], parents[parents]
    return bits


def subtree_maxima(parents: Array, values: Array) -> Array:
    """For each node of a tree, the largest of its own value and those of its descendants."""
    maxima = values.copy()
    while parents.any():
        np.maximum.at(maxima, parents, maxima.copy())
        parents = parents[parents]
    maxima[0] = maxima.max()
    return maxima


def copies_of(keys: Array) -> Array:
    """For each key, how often it occurs."""
    ordered = np.sort(keys)
    return ordered.searchsorted(keys, "right") - ordered.searchsorted(keys)
