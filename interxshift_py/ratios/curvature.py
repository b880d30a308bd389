"""Where the outcome bends. A model errs most there, so there the weights must balance most finely."""

from typing import TypeAlias

import numpy as np

from ..arrays import Floats, thinned
from ..learners.smooth import Smooth
from ..study import Study

# A surface's two columns, or a curve's column and -1.
Shape: TypeAlias = tuple[int, int]

# Noise alone bends the five free terms of a surface by more than this chi-square once in a hundred times.
BY_CHANCE = 15
ROWS = 2_000


def curvature(study: Study) -> dict[Shape, float]:
    """The variance of each exposure's curve about a line, and of each surface about a product of lines.

    It comes from a smooth model of all rows, as a share of the noise variance, and largest first. Whatever
    bends no more than noise would is left out.
    """
    x, weights, n_moved = study.x, study.design.weights, len(study.moves)
    model = Smooth(n_exposures=n_moved).fit(x, study.y, weights)
    residual = study.y - model.predict(x)

    columns, owner = np.unique(model.basis_.columns, axis=1, return_inverse=True)
    wanted = np.flatnonzero((columns[0] >= 0) & (columns[0] < n_moved))
    some = x[thinned(len(x), ROWS)]
    values = model.basis_.values((owner.ravel() == wanted[:, None]) * model.coef_, some)
    lines = np.vstack([(some - x.mean(axis=0)).T, np.ones(len(some))])[columns[:, wanted]].prod(axis=0)
    slopes = (values * lines).sum(axis=1) / np.maximum((lines**2).sum(axis=1), 1e-300)
    bend = (values - slopes[:, None] * lines).var(axis=1) - BY_CHANCE * _slope_variance(study, residual)
    bend /= max(np.average(residual**2, weights=weights), 1e-300)
    return {tuple(columns[:, wanted[i]].tolist()): bend[i] for i in np.argsort(-bend) if bend[i] > 0}


def _slope_variance(study: Study, residual: Floats) -> float:
    """How far one term's coefficient varies by chance under the design: here, a standardised exposure's."""
    weights, exposures = study.design.weights, study.x[:, : len(study.moves)]
    scores = (exposures - exposures.mean(axis=0)).T * (residual * weights / weights.sum())
    return float(np.mean(study.design.se(scores) ** 2 / exposures.var(axis=0)))
