"""The allowance for selection: replay discovery on Gaussian fold scores, and see how far the error reaches.

Each fold's choice uses the other folds' outcomes. When candidates are close, the folds' errors are therefore
dependent, and a pooled estimate varies more than its standard error says.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from .arrays import Floats, Ints
from .effects import Effects
from .inference import PLAIN, TAILS, Stretch
from .intervention import Target
from .options import Options

DRAWS = 2000
# Taking the estimates as the truth would make a lucky winner look clear, so each gap between two candidates
# is first shrunk by this many of its standard errors. A gap still wider than CLEAR is never crossed.
SHRINK = 2.5
CLEAR = 4
# Only this many of the nearest candidates take part.
RIVALS = 60
# In a larger crowd of ties, the folds can agree by luck only at about this many of the top ranks.
LUCKY_RANKS = 5
# A set's stretch rests on at least this many replayed selections.
EVENTS = 400


@dataclass(frozen=True)
class Contest:
    """Replayed scores of one candidate, at position `own`, and its rivals. Its standard error is the unit."""

    own: int
    ahead: int  # how many candidates are out of reach above
    centre: Floats
    covariance: Floats
    errors: Floats  # of the held-out folds: repeats by folds by draws by candidates

    @property
    def training(self) -> Floats:
        """The scores that each fold chooses on: those of the other folds."""
        others = (self.errors.sum(axis=1, keepdims=True) - self.errors) / (self.errors.shape[1] - 1)
        return others + self.centre.astype(others.dtype)

    @property
    def crowded(self) -> bool:
        """Whether more candidates may be tied than take part."""
        return np.count_nonzero(self.centre == 0) == RIVALS

    def luckiest_of(self, crowd: int) -> "Contest":
        """The same contest between those with the largest errors in a `crowd`, since the rest seldom win."""
        whole, se = self.errors.mean(axis=(0, 1)), np.sqrt(np.diag(self.covariance), dtype=np.float32)
        lucky = -se * ndtri(ndtr(-whole / se) * len(se) / crowd)
        return replace(self, errors=self.errors + (lucky - whole))

    def pooled_error(self) -> Floats:
        """For each draw, the standardised error of what the folds put at the candidate's own rank."""
        training, own, covariance = self.training, self.own, self.covariance
        chosen = training.argmax(axis=-1) if own == 0 else np.argsort(-training, axis=-1)[..., own]
        error = np.take_along_axis(self.errors, chosen[..., None], axis=-1).mean(axis=1).sum(axis=0)[:, 0]
        # The plain variance: the folds of one repeat hold different rows, while those of two repeats overlap.
        shares = (chosen[..., None] == np.arange(len(covariance))).mean(axis=1)
        total = shares.sum(axis=0)
        variance = total @ np.diag(covariance) + ((total @ covariance) * total).sum(axis=-1)
        variance -= ((shares @ covariance) * shares).sum(axis=(0, -1))
        return error / np.sqrt(variance)

    def reach(self, pivot: Floats) -> Floats:
        """Above and below, against an unselected error of the same draws: a clear winner's is exactly one."""
        tails = np.r_[TAILS, 1 - TAILS]
        unselected = self.errors[..., self.own].mean(axis=(0, 1))
        return np.maximum(np.quantile(pivot, tails) / np.quantile(unselected, tails), 1).reshape(2, -1)


class Replay:
    """Discovery of one kind, replayed. `scores` are the folds' mean scores, and `sign` the end that wins."""

    def __init__(
        self, effects: Effects, scores: Mapping[Target, float], sign: int, n_folds: int, options: Options
    ) -> None:
        position = {target: i for i, target in enumerate(effects.targets)}
        self.targets = sorted(scores, key=lambda target: -sign * scores[target])
        rows = [position[target] for target in self.targets]
        self.estimate = sign * effects.estimate[rows]
        self.se = np.maximum(effects.se[rows], 1e-12 * effects.se.max() + 1e-150)
        self.sketch = effects.sketch[rows]
        self.sign, self.n_folds, self.options = sign, n_folds, options

    def by_rank(self, rank: int) -> Stretch:
        """For the estimate that pools what each fold put at this rank, counted from 0."""
        contest = self._contest(rank)
        if len(contest.centre) == 1:
            return PLAIN
        above, below = contest.reach(contest.pooled_error())
        if contest.crowded and contest.own < LUCKY_RANKS:
            # A larger crowd has luckier winners, but the folds agree on them less. Either can reach further.
            above = np.maximum(above, contest.reach(contest.luckiest_of(len(self.targets)).pooled_error())[0])
        return self._stretch(above, below)

    def by_set(self, target: Target, count: int) -> Stretch:
        """For the estimate that pools the `count` folds which chose `target`."""
        contest = self._contest(self.targets.index(target))
        places = self.options.top_n - contest.ahead
        if not 0 < places < len(contest.centre):
            return PLAIN
        # A candidate that cannot be told from this one stands in for it, which gives many more selections.
        training, tied = contest.training, contest.centre == 0
        chosen = training[..., tied] >= np.sort(training, axis=-1)[..., [-places]]
        counts = chosen.sum(axis=1)
        total = counts.sum(axis=0)
        variance = (self.n_folds * total + total**2 - (counts**2).sum(axis=0)) * np.diag(contest.covariance)[
            tied
        ]
        error, happened = (contest.errors[..., tied] * chosen).sum(axis=(0, 1)), total > 0
        if not happened.any():
            return PLAIN
        distance = np.abs(total[happened] - count)
        near = distance <= np.sort(distance)[:EVENTS][-1]
        above, below = contest.reach((error[happened] / np.sqrt(variance[happened]))[near])
        if contest.crowded:  # a set that many folds chose is the luckiest of m, about sqrt(2 log m) out
            above = above * np.sqrt(np.log(len(self.targets)) / np.log(RIVALS))
        return self._stretch(above, below)

    def _contest(self, anchor: int) -> Contest:
        correlation = self.sketch @ self.sketch[anchor]
        se = self.se / self.se[anchor]
        gap_se = np.sqrt(np.maximum(se**2 + 1 - 2 * correlation * se, 1e-6))
        # A gap that contradicts the order of discovery counts as a tie.
        side = np.sign(anchor - np.arange(len(se)))
        gap = np.maximum(
            side * (self.estimate - self.estimate[anchor]) / self.se[anchor] / gap_se - SHRINK, 0
        )
        nearest: Ints = np.lexsort((np.abs(anchor - np.arange(len(se))), gap))[:RIVALS]
        rivals = np.sort(nearest[gap[nearest] < CLEAR])
        own = int(np.searchsorted(rivals, anchor))

        sketch = self.sketch[rivals].astype(float)
        covariance = (sketch @ sketch.T + 1e-4 * np.eye(len(rivals))) * np.outer(se[rivals], se[rivals])
        noise = _noise(self.options.repeats, self.n_folds)[..., : len(rivals)]
        errors = noise @ np.linalg.cholesky(covariance).T.astype(np.float32)
        return Contest(own, anchor - own, (side * gap * gap_se)[rivals], covariance, errors)

    def _stretch(self, above: Floats, below: Floats) -> Stretch:
        return Stretch(above, below) if self.sign > 0 else Stretch(below, above)


@lru_cache(maxsize=1)
def _noise(repeats: int, n_folds: int) -> Floats:
    """Fold errors whose mean, the error of the whole sample, has variance one and is shared by all repeats."""
    rng = np.random.default_rng(0)
    whole = rng.standard_normal((DRAWS, RIVALS), np.float32)
    within = rng.standard_normal((repeats, n_folds, DRAWS, RIVALS), np.float32)
    return whole + np.float32(np.sqrt(n_folds)) * (within - within.mean(axis=1, keepdims=True))
