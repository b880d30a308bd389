"""Targeting (paper 3): from held-out nuisance values to an estimate and its influence function."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from .arrays import Floats
from .intervention import signs
from .nuisance import Nuisance

# Risks are kept this far from 0 and 1 before their logit is taken.
EDGE = 1e-4


def fluctuate(
    nuisance: Nuisance, y: Floats, weights: Floats, binary: bool, weighted: bool
) -> tuple[Floats, float]:
    """Q in every world, moved until the score `sum(weights * h * (y - Q))` is zero, and the step's gain.

    The move is linear for a continuous outcome, since a logistic one would squeeze shifted predictions into
    the observed range. The standard fluctuation moves along h. The weighted one takes |h| as a weight and
    moves along its sign, so that a huge h at a shifted value does no harm.

    The gain is how far the estimate moves for each unit of score. It is one for the true h, and more where
    h was shrunk or the shift leaves the data; the standard error must carry it.
    """
    q, h = nuisance.q, nuisance.h[0]
    direction = np.sign(nuisance.h) if weighted else nuisance.h
    if not h.any():  # no row here was moved
        return q, 0.0
    if binary:
        margin = logit(np.clip(q, EDGE, 1 - EDGE))

        def score(step: float) -> float:
            return weights * h @ (y - expit(margin[0] + step * direction[0]))

        # With perfect separation the score never changes sign, and the step stops at its limit.
        limit = np.sign(score(0)) * 10 / np.abs(direction[0]).mean()
        step = brentq(score, 0, limit, xtol=1e-14) if score(0) * score(limit) < 0 else limit
        slope = direction * expit(margin) * expit(-margin)
        targeted = expit(margin + step * direction)
    else:
        slope = direction
        targeted = q + direction * (weights * h @ (y - q[0])) / (weights * h @ direction[0])
    return targeted, float(signs(len(q)) @ slope @ weights / (weights * h @ slope[0]))


def one_step(
    contrast: Floats, h: Floats, y: Floats, predicted: Floats, weights: Floats, binary: bool
) -> tuple[Floats, Floats]:
    """The estimate that adds the mean score to g-computation, and each row's share of its error."""
    share, residual = weights / weights.sum(), y - predicted
    score = h * residual
    cautious = contrast + score * _inflation(h * share, residual, predicted, binary)[..., None]
    return (contrast + score) @ share, (cautious - (cautious @ share)[..., None]) * share


def _inflation(leverage: Floats, residual: Floats, predicted: Floats, binary: bool) -> Floats:
    """The factor that guards the score's spread against lucky residuals.

    When a few rows have most of the leverage and happen to hold no event or large error, the spread seen is
    far too small. So it is raised toward what the usual noise implies, by at most its own standard error.
    That error counts skew but not heavy tails: with symmetric noise, a small spread brings a small error too.
    """
    if binary:
        noise = wobble = np.clip(predicted * (1 - predicted), 0, None)
    else:
        used = np.atleast_2d(leverage).any(axis=0)
        second, third = ((used * residual**power).sum() / max(used.sum(), 1) for power in (2, 3))
        noise = np.full_like(residual, second)
        # The variance of a squared residual: that of normal noise, and what skew alone must add.
        wobble = 2 * noise**2 + third**2 / max(second, 1e-300)
    squares = leverage**2
    seen = np.maximum(squares @ residual**2, 1e-300)
    return np.sqrt(1 + np.clip(squares @ noise - seen, 0, np.sqrt(squares**2 @ wobble)) / seen)


def estimate(
    nuisance: Nuisance, y: Floats, weights: Floats, binary: bool, estimator: str, fluctuation: str
) -> tuple[float, Floats]:
    """A target's estimate on these rows, and each row's share of its error.

    The shares use the residuals from before targeting, which have not been fitted to these rows.
    """
    sign, q, h = signs(len(nuisance.q)), nuisance.q, nuisance.h[0]
    targeted, gain = fluctuate(nuisance, y, weights, binary, fluctuation == "weighted")
    # An estimate that moves less than the score, or less than the standard fluctuation would move it, leans on
    # the outcome model, whose own error the scores would then leave out.
    standard = fluctuate(nuisance, y, weights, binary, False)[1] if fluctuation == "weighted" else gain
    shares = one_step(sign @ q, max(abs(gain), abs(standard), 1) * h, y, q[0], weights, binary)[1]
    values = sign @ targeted if estimator == "tmle" else sign @ q + h * (y - q[0])
    return float(np.average(values, weights=weights)), shares
