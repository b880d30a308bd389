"""The worlds of the validation study, each with its shift and the targets that are named in advance."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy.special import expit

import interxshift_py as ix
from interxshift_py.datasets.simulated import NIEHS_KEY, PAPER, World, correlated_normals, normal_noise

EXPOSURES = [f"A{i}" for i in range(1, 7)]
COVARIATES = ["age", "sex"]
NAMED = ["A1", "A3", ("A1", "A2"), ("A3", "A4")]


@dataclass(frozen=True)
class Case:
    about: str
    world: World
    shift: object
    targets: list = field(default_factory=NAMED.copy)
    options: dict = field(default_factory=dict)
    sample: Callable = World.sample


def mixture(correlation, skewed=True, names=EXPOSURES):
    """Exposures that share a source and depend on age and sex: log-normal, or normal."""

    def draw(rng, n):
        age, sex = rng.normal(size=n), rng.integers(0, 2, n)
        shared = correlation + (1 - correlation) * np.eye(len(names))
        z = correlated_normals(rng, n, shared) + 0.3 * age + 0.2 * sex
        exposures = dict(zip(names, np.exp(0.5 * z) if skewed else z, strict=True))
        return pd.DataFrame(exposures | {"age": age, "sex": sex})

    return draw


def world(draw, mean, outcome=None):
    def confounded(d):
        return mean(d) + 0.5 * d.age + 0.3 * d.sex

    return World(EXPOSURES, COVARIATES, draw, confounded, outcome or normal_noise(1))


def curved(d):
    return 2 * np.log(d.A1) + 0.3 * d.A2**2 + np.sin(2 * d.A3) - 3 * d.A4 / (1 + d.A4)


def near_ties(d):
    return 0.4 * d.A1 + 0.38 * d.A3 + 0.16 * d.A1 * d.A2 + 0.14 * d.A3 * d.A4 - 0.15 * d.A5 * d.A6


def risk(d):
    return expit(-1.6 + 0.2 * d.A1 + 0.5 * d.A1 * d.A2 - 0.6 * d.A4 + 0.3 * d.A3 + 0.4 * d.age)


def events(rng, table, mean):
    return rng.binomial(1, mean)


def product(d):
    return 0.5 * d.A1 + 0.5 * d.A1 * d.A2 + 0.5 * d.A3 - 0.6 * d.A4


def uneven_noise(rng, table, mean):
    return mean + (0.3 + 0.5 * table.A1.to_numpy()) * rng.standard_t(3, len(mean)) / np.sqrt(3)


WORLDS = {
    "paper": Case("Section 6.1 of the paper", PAPER, 1.0, ["M1", "M2", ("M1", "M2"), ("M4", "M5")]),
    "niehs": Case("The NIEHS answer key", NIEHS_KEY, 1.0, ["X5", "X7", ("X1", "X7"), ("X5", "X7"), "X1"]),
    "flat": Case(
        "Linear, tied main effects, and no interaction",
        world(mixture(0.2, skewed=False), lambda d: 0.3 * (d.A1 + d.A2 + d.A3) - 0.3 * (d.A4 + d.A5)),
        0.5,
    ),
    "curved": Case(
        "Curved effects of exposures correlated at 0.7, and no interaction", world(mixture(0.7), curved), 0.3
    ),
    "ties": Case(
        "Two synergies and an antagonism, weak and of nearly one size",
        world(mixture(0.2, skewed=False), near_ties),
        0.5,
    ),
    "threshold": Case(
        "Two steps, one of which switches on a second exposure",
        world(mixture(0.3), lambda d: (d.A1 > 1.2) * (1 + d.A2) + 0.5 * d.A3 - 1.0 * (d.A4 > 0.9)),
        0.3,
    ),
    "binary": Case(
        "A binary outcome with a logistic risk",
        World(EXPOSURES, COVARIATES, mixture(0.3), risk, events),
        0.3,
    ),
    "noisy": Case(
        "Noise with t(3) tails, whose spread grows with A1", world(mixture(0.3), product, uneven_noise), 0.3
    ),
    "rare": Case(
        "A risk of about 5% that depends on one exposure, and no interaction",
        World(
            EXPOSURES,
            COVARIATES,
            mixture(0.5, skewed=False),
            lambda d: expit(-3.3 + 0.6 * d.A1 + 0.4 * d.age),
            events,
        ),
        0.5,
    ),
    "skewed": Case(
        "Very skewed exposures whose logarithms interact",
        world(
            lambda rng, n: mixture(0.5)(rng, n).pipe(lambda d: d.assign(**d[EXPOSURES] ** 3)),
            lambda d: 0.5 * np.log(d.A1) * (1 + np.log(d.A2)) - 0.3 * np.log(d.A3),
        ),
        ix.Scale(0.8),
    ),
}


def heaped(rng, n):
    """More skewed exposures, three of them heaped at a detection limit."""
    d = mixture(0.5)(rng, n)
    d[EXPOSURES] = d[EXPOSURES] ** 1.8
    for name, limit in {"A2": 0.7, "A3": 1.0, "A6": 1.5}.items():
        d[name] = d[name].where(d[name] > limit, limit / np.sqrt(2))
    return d


def modified(d):
    return np.sqrt(d.A1) * (1 + d.sex * np.log1p(d.A2)) - 2 * np.minimum(d.A3, 2) / (1 + d.A4)


def receptor(d):
    dose = (d.A1 + 0.6 * d.A2 + 0.3 * d.A3 + 0.3 * d.A4) / (1 + 0.5 * d.A5)
    return 8 * dose**4 / (1.5**4 + dose**4)


WORLDS |= {
    "heaped": Case(
        "Detection limits, skewed noise, and a synergy in one sex only",
        world(heaped, modified, lambda rng, table, mean: mean + rng.gamma(2, 0.7, len(mean)) - 1.4),
        0.3,
    ),
    "receptor": Case(
        "A steep Hill curve of four exposures' summed dose, with a blocker",
        world(mixture(0.4), receptor),
        0.3,
    ),
}


def two_sources(rng, n):
    """A third of the people live near a source of A1, A2 and A5, and A3 is recorded to one decimal."""
    d = mixture(0.2)(rng, n)
    near = rng.random(n) < expit(-0.8 + 0.5 * d.age)
    raised = {name: d[name] + near * rng.gamma(4, 0.4, n) for name in ("A1", "A2", "A5")}
    return d.assign(**raised, A3=d.A3.round(1))


def u_shaped(d):
    return 0.8 * np.log(d.A1) ** 2 - 0.6 * np.tanh(d.A2 - 1.5) * np.sqrt(d.A1) + 0.4 * d.A3 * expit(d.age)


def visits(d):
    return np.exp(0.3 + 0.25 * np.minimum(d.A1, 3) + 0.2 * np.log(d.A2) - 0.3 * np.sqrt(d.A4) + 0.2 * d.age)


def overdispersed(rng, table, mean):
    return rng.negative_binomial(2, 2 / (2 + mean))


WORLDS |= {
    "sources": Case(
        "Exposures with two modes, a U-shaped effect, and an antagonism", world(two_sources, u_shaped), 0.3
    ),
    "counts": Case(
        "An overdispersed count whose effects multiply",
        World(EXPOSURES, COVARIATES, mixture(0.4), visits, overdispersed),
        ix.Scale(0.75),
    ),
}


def nondetects(rng, n):
    """A1, A2 and A4 have a detection limit of 0.8, and are recorded as half of it below that."""
    d = mixture(0.4)(rng, n)
    d[EXPOSURES] = d[EXPOSURES] ** 1.5
    return d.assign(**{name: d[name].where(d[name] > 0.8, 0.4) for name in ("A1", "A2", "A4")})


def hockey_stick(d):
    return np.maximum(d.A1 - 1.2, 0) * np.minimum(d.A2, 2.5) - 1.5 * np.exp(-d.A3) * np.sqrt(d.A4)


def worse_of_two(d):
    return expit(-2.4 + 1.1 * np.maximum(d.A1, d.A2) + 0.8 * (d.A3 > 1) * np.log(d.A4) + 0.4 * d.age)


# Written after the method was fixed, and reported as they came out.
LATE = {
    "hockey": Case(
        "Non-detects, and an effect that starts at a threshold and is scaled up to a ceiling",
        world(nondetects, hockey_stick),
        0.5,
    ),
    "worse": Case(
        "A risk that follows the higher of two exposures, and a switch",
        World(EXPOSURES, COVARIATES, mixture(0.3), worse_of_two, events),
        ix.Scale(1.3),
    ),
}
WORLDS |= LATE
# The worlds that a smooth model of pairs fits worst. Their bias would show in a large study.
ROUGH_WORLDS = ["threshold", "heaped", "receptor", *LATE]
# The worlds with no interaction, and the other numbers of folds that each is run with.
NULL_WORLDS = {"flat": (3, 10), "curved": (3, 10), "rare": (), "wide": ()}
MANY = [f"A{i}" for i in range(1, 26)]
WIDE = Case(
    "Curved effects among 25 exposures, and no interaction",
    replace(world(mixture(0.3, names=MANY), curved), exposures=MANY),
    0.3,
)


def informative_sample(world, n, seed):
    """People enter the sample with a chance that depends on their outcome, together with A1 and A2."""
    drawn = world.sample(2 * n, seed)
    d = drawn.data
    lean = np.log(d.A1) + np.log(d.A1) * np.log(d.A2)
    chance = 0.15 + 0.7 * expit(3 * (d.Y - world.mean(d)) * lean)
    kept = np.random.default_rng([seed, 1]).random(len(d)) < chance
    return replace(drawn, data=d.assign(weight=1 / chance)[kept])


def clustered_sample(world, n, seed):
    """Clusters of twenty, in five strata, each with its own level and its own slopes for A1, A3 and A1 A2."""
    drawn = world.sample(n, seed)
    d, cluster = drawn.data, np.arange(n) // 20
    level, first, third, both = np.random.default_rng([seed, 1]).normal(size=(4, n // 20))[:, cluster]
    own = level + 1.5 * (first * (d.A1 - 1) + third * (d.A3 - 1)) + 3 * both * (d.A1 - 1) * (d.A2 - 1)
    return replace(drawn, data=d.assign(Y=d.Y + own, stratum=cluster % 5, cluster=cluster // 5))


SATURATING = world(mixture(0.3), lambda d: product(d) + 4 * d.A3 / (1 + d.A3) - np.log(d.A5))
FAMILIES = [ix.Group("odd", ["A1", "A3", "A5"]), ix.Group("even", ["A2", "A4", "A6"])]
STUDIES = {
    "scale": Case("A cut of 20%", SATURATING, ix.Scale(0.8)),
    "bounded": Case(
        "+0.3, up to a bound at 1.5", SATURATING, 0.3, options={"bounds": dict.fromkeys(EXPOSURES, (0, 1.5))}
    ),
    "by-covariates": Case("+0.1, or +0.4 for one sex", SATURATING, lambda w: 0.1 + 0.3 * w.sex),
    "groups": Case(
        "Two groups of three, cut by 20%",
        SATURATING,
        ix.Scale(0.8),
        ["odd", "even", ("odd", "even")],
        {"exposures": FAMILIES},
    ),
    "weights": Case("Informative weights", SATURATING, 0.3, NAMED, {"weights": "weight"}, informative_sample),
    "weights-ignored": Case("The same, ignoring the weights", SATURATING, 0.3, sample=informative_sample),
    "clusters": Case(
        "25 clusters in 5 strata",
        SATURATING,
        0.3,
        NAMED,
        {"cluster": "cluster", "strata": "stratum"},
        clustered_sample,
    ),
    "clusters-ignored": Case("The same, ignoring the design", SATURATING, 0.3, sample=clustered_sample),
}
CASES = WORLDS | STUDIES | {"wide": WIDE}
