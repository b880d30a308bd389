"""The density ratio as a Riesz representer: weights that reproduce a shift's effect on every basis term."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.linalg import solve_triangular

from ..arrays import Floats, Ints
from ..basis import Basis
from ..features import CURVES, Features
from ..folds import Split
from ..intervention import Intervention, Target, parts, worlds
from ..learners.ridge import cholesky
from ..study import Study
from .curvature import Shape, curvature

SHARED_TERMS = 600
OWN_TERMS = 150

# How large the outcome model's error in a term may be, as a share of the noise variance. The larger, the more
# exactly the weights balance that term, and the noisier they are. A column's terms go by their order.
COLUMN_VARIANCE = np.array([3, 0.15, 0.01, 0.01])
OWN_PAIR_VARIANCE = 0.1
OTHER_PAIR_VARIANCE = 0.0015
PAIR_DECAY = 0.02
# Where the outcome bends, its slope between two quantiles may be wrong by this multiple of the curvature.
CURVE_ERROR = 0.3
SURFACE_ERROR = 3
# Only the most bent are balanced so, which bounds the size of the basis.
BENT_CURVES = 20
BENT_SURFACES = 5


class Riesz:
    """Ridge representers on the exposures and covariates of all rows.

    All targets share one basis, and so one factorisation: each column's features, and the first orders of
    all pair products if there is room. A pair adds the products of its own two exposures.

    The outcome only tells where to balance more finely: on the ramps of each curve and surface that `bends`.
    """

    def __init__(
        self, data: Intervention, weights: Floats, bends: Mapping[Shape, float] | None = None
    ) -> None:
        self.data = data
        self.weights = weights * weights.sum() / (weights @ weights)
        errors = _ramp_errors(bends or {})
        features = Features(data.x, SHARED_TERMS // 2, ramped=[column for column, _ in errors])
        additive, products = Basis.additive(features), Basis.products(features)
        fits = np.cumsum(np.bincount(products.order, minlength=CURVES)) <= SHARED_TERMS - len(additive)
        self.shared = additive + products[fits[products.order] & (products.order <= 1)]
        for column, partner in errors:
            if partner >= 0:
                self.shared += Basis.ramps(features, column, partner)
        self.factor = _factor(self.shared, data.x, self.weights, errors)

        self.change = np.zeros((3, len(additive), len(additive)))
        for rows, sides in additive.changes(data):
            self.change += [(left * self.weights[rows]) @ right.T for left, right in sides]

        first, second = (data.exposure[columns] for columns in products.columns)
        between = (first >= 0) & (first < second)
        products, key = products[between], self._key(first, second)[between]
        ranked = np.lexsort((products.order, key))
        self.products, self.product_key = products[ranked], key[ranked]

    @classmethod
    def of(cls, study: Study) -> "Riesz":
        return cls(study.data, study.design.weights, curvature(study))

    def solve(self, targets: Sequence[Target]) -> tuple[Basis, Floats, Floats]:
        """A basis, each target's coefficients in it, and the mean of each representer's own contrast."""
        own, spans = self._own_terms(targets)
        basis, d = self.shared + own, len(self.shared)
        masks = basis.masks(self.data.exposure, targets)
        goal = np.einsum("std,sd->td", masks, self.change[:, basis.left, basis.right])

        cross = np.zeros((d, len(own)))
        grams = [np.diag(1 / (OWN_PAIR_VARIANCE * PAIR_DECAY ** own.order[span])) for span in spans]
        for rows, terms in basis.chunks(self.data.x) if len(own) else []:
            weighted = terms[d:] * self.weights[rows]
            cross += terms[:d] @ weighted.T
            for gram, span in zip(grams, spans, strict=True):
                gram += weighted[span] @ terms[d:][span].T

        # Block elimination: each pair solves a small system for what the shared terms leave over.
        shared, overlap = self._whiten(goal[:, :d].T).T, self._whiten(cross)
        coef = np.zeros_like(goal)
        for i, (gram, span) in enumerate(zip(grams, spans, strict=True)):
            common = overlap[:, span]
            coef[i, d:][span] = np.linalg.solve(
                gram - common.T @ common, goal[i, d:][span] - shared[i] @ common
            )
            shared[i] -= common @ coef[i, d:][span]
        coef[:, :d] = self._whiten(shared.T, trans="T").T
        return basis, coef, np.einsum("td,td->t", coef, goal) / self.weights.sum()

    def held_out(self, split: Split, targets: Sequence[Target]) -> list[Floats]:
        basis, coefficients, _ = self.solve(targets)
        data = self.data[split.held_out]
        owners = [i for i, target in enumerate(targets) for _ in parts(target)]
        contrasts = iter(basis.contrasts(coefficients[owners], data, [p for t in targets for p in parts(t)]))
        observed = basis.values(coefficients, data.x)
        return [
            worlds(h, [next(contrasts) for _ in parts(t)]) for h, t in zip(observed, targets, strict=True)
        ]

    def _own_terms(self, targets: Sequence[Target]) -> tuple[Basis, list[slice]]:
        keys = self._key(*np.array([(t[0], t[-1]) for t in targets]).T)
        starts, stops = (np.searchsorted(self.product_key, keys, side) for side in ("left", "right"))
        sizes = np.minimum(stops - starts, OWN_TERMS)
        terms = np.concatenate(
            [np.arange(start, start + size) for start, size in zip(starts, sizes, strict=True)]
        )
        return self.products[terms], [
            slice(end - size, end) for size, end in zip(sizes, sizes.cumsum(), strict=True)
        ]

    def _key(self, first: Ints, second: Ints) -> Ints:
        return first * len(self.data.exposure) + second

    def _whiten(self, vectors: Floats, trans: str = "N") -> Floats:
        return solve_triangular(self.factor, vectors, trans=trans, lower=True, check_finite=False)


def _ramp_errors(bends: Mapping[Shape, float]) -> dict[Shape, float]:
    """The error variance of a column's ramps, alone (partner -1) or times a partner's first curve."""
    curves, surfaces = [key for key in bends if key[1] < 0], [key for key in bends if key[1] >= 0]
    errors = {curve: CURVE_ERROR * bends[curve] for curve in curves[:BENT_CURVES]}
    for pair in surfaces[:BENT_SURFACES]:
        errors[pair] = errors[pair[::-1]] = SURFACE_ERROR * bends[pair]
    return {key: min(error, 1) for key, error in errors.items()}


def _factor(basis: Basis, x: Floats, weights: Floats, errors: Mapping[Shape, float]) -> Floats:
    """Of the penalised Gram matrix. Neighbouring ramps err alike, as they do on either side of a kink."""
    order, (column, partner) = basis.order, basis.columns
    variance = np.where(partner >= 0, OTHER_PAIR_VARIANCE * PAIR_DECAY**order, COLUMN_VARIANCE[order])
    gram = basis.moments(x, np.zeros(len(x)), weights)[0]
    for key, error in errors.items():
        ramps = np.flatnonzero((order == CURVES) & (column == key[0]) & (partner == key[1]))
        likeness = np.exp(-np.abs(ramps[:, None] - ramps) / len(ramps))
        gram[np.ix_(ramps, ramps)] += np.linalg.inv(np.diag(variance[ramps]) + error * likeness)
        variance[ramps] = np.inf
    return cholesky(gram, variance)
