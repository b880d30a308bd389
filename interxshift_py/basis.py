"""Functions of the data that are sums of products of two features.

The smooth outcome model and the Riesz representer both have this form. A shift changes only the terms that
hold its columns, so every exposure's and pair's contrast comes from the same few arrays.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Bools, Floats, Ints, blocks
from .features import CURVES, Features
from .intervention import Intervention, Target


@dataclass(frozen=True)
class Basis:
    """Term t is the product of the features `left[t]` and `right[t]`. Feature 0 is the constant."""

    features: Features
    left: Ints
    right: Ints

    @classmethod
    def additive(cls, features: Features) -> "Basis":
        every = np.arange(len(features.column))
        return cls(features, every, np.zeros_like(every))

    @classmethod
    def products(cls, features: Features) -> "Basis":
        """The products of two different columns' curves, leaving out the wiggliest."""
        curves = np.flatnonzero(features.order < CURVES)[1:]
        left, right = np.nonzero(features.column[curves, None] < features.column[curves])
        every = cls(features, curves[left], curves[right])
        return every[every.order < CURVES]

    @classmethod
    def ramps(cls, features: Features, column: int, partner: int) -> "Basis":
        """One column's ramps, each times another's first curve."""
        ramps = (features.column == column) & (features.order == CURVES)
        first = (features.column == partner) & (features.order == 0)
        return cls(features, *np.nonzero(ramps[:, None] & first))

    def __len__(self) -> int:
        return len(self.left)

    def __getitem__(self, terms: Ints | Bools) -> "Basis":
        return Basis(self.features, self.left[terms], self.right[terms])

    def __add__(self, other: "Basis") -> "Basis":
        return Basis(self.features, np.r_[self.left, other.left], np.r_[self.right, other.right])

    @cached_property
    def columns(self) -> tuple[Ints, Ints]:
        return self.features.column[self.left], self.features.column[self.right]

    @cached_property
    def order(self) -> Ints:
        """How wiggly each term is: 0 for a column's first curve, or a product of two of those."""
        return self.features.order[self.left] + self.features.order[self.right]

    def chunks(self, x: Floats) -> Iterator[tuple[slice, Floats]]:
        """The terms' values (terms by rows), a few rows at a time."""
        for rows in blocks(len(x), len(self)):
            features = self.features(x[rows])
            yield rows, features[self.left] * features[self.right]

    def moments(self, x: Floats, y: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """The weighted Gram matrix of the terms, and their weighted products with y."""
        gram, product = np.zeros((len(self), len(self))), np.zeros(len(self))
        for rows, terms in self.chunks(x):
            root = np.sqrt(weights[rows])
            terms *= root
            gram += terms @ terms.T
            product += terms @ (root * y[rows])
        return gram, product

    def values(self, coefficients: Floats, x: Floats) -> Floats:
        """The function with these coefficients at each row; a matrix of them is several functions."""
        return np.concatenate([coefficients @ terms for _, terms in self.chunks(x)], axis=-1)

    def masks(self, exposure: Ints, targets: Sequence[Target]) -> tuple[Bools, Bools, Bools]:
        """Which terms enter each target's contrast through their left feature, their right, and both."""
        owner = np.append(exposure, -1)  # the constant's column is -1, and belongs to no exposure
        left, right = (owner[columns] for columns in self.columns)
        first, last = np.array([(t[0], t[-1]) for t in targets]).reshape(-1, 2).T[:, :, None]
        single = first == last
        both = (left == first) & (right == last) | (left == last) & (right == first)
        return single & (left == first), single & (right == first), both

    def contrasts(self, coefficients: Floats, data: Intervention, targets: Sequence[Target]) -> Floats:
        """Targets by rows, for one function or for one function a target."""
        masks = self.masks(data.exposure, targets)
        result = np.zeros((len(targets), len(data)))
        active = np.flatnonzero(np.any([mask.any(axis=1) for mask in masks], axis=0))
        if not len(active):
            return result
        coefficients = np.broadcast_to(coefficients, masks[0].shape)[active]
        used = [np.flatnonzero(mask.any(axis=0)) for mask in masks]
        loads = [coefficients[:, t] * mask[active][:, t] for mask, t in zip(masks, used, strict=True)]
        for rows, sides in self.changes(data):
            for (left, right), terms, load in zip(sides, used, loads, strict=True):
                result[active, rows] += load @ (left[self.left[terms]] * right[self.right[terms]])
        return result

    def changes(self, data: Intervention) -> Iterator[tuple[slice, list[tuple[Floats, Floats]]]]:
        """For a few rows at a time, the (left, right) factors of the change in a term under each mask."""
        for rows in blocks(len(data), len(self)):
            observed = self.features(data.x[rows])
            change = self.features(data[rows].all_shifted()) - observed
            yield rows, [(change, observed), (observed, change), (change, change)]
