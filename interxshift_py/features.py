"""A few smooth functions of each column, free of its units, from which every basis is built."""

from collections.abc import Sequence

import numpy as np

from .arrays import Floats, Ints, blocks

CURVES = 3


class Features:
    """Maps rows to features: a constant, then each column's curves, then its ramps.

    The curves span a line, a logarithm and a saturating dose response, made orthonormal with the most
    nearly symmetric first. The ramps rise between neighbouring quantiles, so that they can follow a
    threshold. `column` says where each feature comes from, and `order` which curve it is (`CURVES` for a
    ramp). A column with few values has fewer features, and unless `curved` each has only its line.
    """

    def __init__(self, x: Floats, room: int, curved: bool = True, ramped: Sequence[int] = ()) -> None:
        """Ramps grow slowly in number with the rows. Without `room` for all, only `ramped` columns get any."""
        n_ramps, spare = min(round(8 * (len(x) / 500) ** 0.25), 16), room // x.shape[1] - CURVES
        if min(n_ramps, spare) >= 4:
            n_ramps, ramped = min(n_ramps, spare), range(x.shape[1])
        x = np.ascontiguousarray(x.T)
        self.low = x.min(axis=1, keepdims=True)
        ordered = np.sort(x - self.low, axis=1)
        # The unit is the typical value above the minimum, which a heap at a detection limit cannot zero.
        typical = ordered[np.arange(len(x)), ((ordered == 0).sum(axis=1) + x.shape[1] - 1) // 2]
        self.unit = np.where(typical > 0, typical, 1)[:, None] / 2
        self.steepness = _steepness(ordered / self.unit)

        raw = self._raw(x)
        self.centre = raw.mean(axis=2, keepdims=True)
        raw -= self.centre
        self.rotation = _orthonormal(raw, curved)
        kept = (self.rotation @ raw).var(axis=2) > 0.5
        # A two-valued column keeps a range of 2, as if it were balanced: a rare level gets no more leverage.
        two_valued = kept.sum(axis=1) == 1
        self.rotation[two_valued] *= (
            2 / np.ptp(self.rotation[two_valued, :1] @ raw[two_valued], axis=2)[:, None]
        )
        kept[:, 1:] &= curved
        self.curves = np.nonzero(kept)

        knots = ordered[:, np.linspace(0.02 * x.shape[1], 0.98 * x.shape[1], n_ramps + 1).astype(int)]
        wanted = kept[:, -1] & np.isin(np.arange(len(x)), ramped)
        self.ramp_column, step = np.nonzero((np.diff(knots) > 0) & wanted[:, None])
        self.ramp_start = (self.low + knots)[self.ramp_column, step, None]
        self.ramp_width = np.diff(knots)[self.ramp_column, step, None]
        sums = [self._ramps(x[:, rows]).sum(axis=1, keepdims=True) for rows in blocks(x.shape[1], len(step))]
        self.ramp_centre = np.sum(sums, axis=0) / x.shape[1]

        self.column: Ints = np.concatenate([[-1], self.curves[0], self.ramp_column])
        self.order: Ints = np.concatenate([[0], self.curves[1], np.full(len(step), CURVES)])

    def __call__(self, x: Floats) -> Floats:
        """Features by rows."""
        x = np.ascontiguousarray(x.T)
        raw = self._raw(x)
        raw -= self.centre
        ramps = self._ramps(x)
        ramps -= self.ramp_centre
        return np.vstack([np.ones(x.shape[1]), (self.rotation @ raw)[self.curves], ramps])

    # These two work in place, because a large fit spends much of its time in them.

    def _raw(self, x: Floats) -> Floats:
        raw = np.empty((CURVES, *x.shape))
        logarithm, line, saturating = raw
        np.divide(x - self.low, self.unit, out=line)
        above = np.maximum(line, 0)
        np.log1p(above * self.steepness, out=logarithm)
        logarithm /= self.steepness
        np.divide(above, 1 + above, out=saturating)
        raw[::2] += line - above  # below the observed minimum each curve carries on along its tangent
        return raw.transpose(1, 0, 2)

    def _ramps(self, x: Floats) -> Floats:
        ramps = x[self.ramp_column]
        ramps -= self.ramp_start
        ramps /= self.ramp_width
        return np.clip(ramps, 0, 1, out=ramps)


def _steepness(ordered: Floats) -> Floats:
    """For each column, the k that makes log(1 + k x) symmetric, so that a log-normal one gets its true logarithm.

    It is at least one, and is one for a column with a heap at its minimum, which hides the lower tail.
    """
    n = ordered.shape[1]
    low, middle, high = ordered[:, [n // 200 + 1, n // 2, -(n // 200) - 2]].T
    offset = (middle - low) ** 2 / np.maximum(high + low - 2 * middle, 1e-9) - low
    steepness = 1 / np.clip(np.maximum(offset, low / 2), 0.005, 1)
    return np.where(ordered[:, n // 50 + 1] > 0, steepness, 1)[:, None]


def _orthonormal(centred: Floats, curved: bool) -> Floats:
    """For each column, the matrix that makes its curves orthonormal, and a redundant one vanish."""
    gram = centred @ centred.transpose(0, 2, 1) / centred.shape[2]
    sd = np.sqrt(np.diagonal(gram, axis1=1, axis2=2))
    sd = np.where(sd > 0, sd, 1)
    skew = np.abs(np.einsum("pcn,pcn,pcn->pc", centred, centred, centred) / sd**3)
    line_first = (skew[:, 1] < 0.999 * skew[:, 0]) | (not curved)
    start = np.where(line_first[:, None, None], np.eye(CURVES)[[1, 0, 2]], np.eye(CURVES)) / sd[:, None, :]
    correlation = start @ gram @ start.transpose(0, 2, 1)
    return np.linalg.inv(np.linalg.cholesky(correlation + 1e-7 * np.eye(CURVES))) @ start
