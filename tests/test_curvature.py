"""The weights balance more finely where the outcome bends, and only there."""

import numpy as np
import pandas as pd
import pytest

import interxshift_py as ix
from interxshift_py.ratios.curvature import curvature
from interxshift_py.study import Roles, make_study
from tests.studies import EXPOSURES, assert_near, fit, pooled, table


def bends(data, cluster=None):
    roles = Roles("y", EXPOSURES, ["age"], [], None, cluster, None, None)
    return curvature(make_study(roles.select(data), roles, 0.5, None))


@pytest.mark.parametrize("seed", range(3))
def test_lines_and_their_products_do_not_bend(seed):
    assert bends(table(1000, seed)) == {}


def test_copies_within_a_cluster_are_little_evidence_of_a_bend():
    copies = pd.concat([table(1000).assign(person=range(1000))] * 8)
    assert sum(bends(copies, "person").values()) < sum(bends(copies).values()) / 4


def test_a_curve_and_a_surface_are_measured_against_the_noise():
    """Of a standard normal's square, the variance is 2 and no part is a line. The noise variance is 4."""
    rng = np.random.default_rng(0)
    a, b, c, age, noise = rng.normal(size=(5, 5000))
    y = b + a * b + (c**2 - 1) + 0.5 * (a**2 - 1) * age + 2 * noise
    found = bends(pd.DataFrame({"y": y, "a": a, "b": b, "c": c, "age": age}))
    assert found == pytest.approx({(2, -1): 0.5, (0, 3): 0.125}, rel=0.3)
    assert list(found) == [(2, -1), (0, 3)]


def kinked(d):
    return -8 * np.minimum(d.a, 2) / (1 + d.b)


@pytest.mark.parametrize("others", [1, 50], ids=["narrow", "too wide for every column's ramps"])
@pytest.mark.parametrize("limit", [0, 1], ids=["all detected", "half at a detection limit"])
def test_a_strong_kinked_interaction_is_not_biased(limit, others):
    rng = np.random.default_rng(0)
    covariates = [f"w{j}" for j in range(others)]
    data = pd.DataFrame(rng.lognormal(0, 0.9, (5000, 2 + others)), columns=["a", "b", *covariates])
    data["a"] = data.a.where(data.a > limit, 0.7)
    a, b = data.a + 0.3, data.b + 0.3
    truth = kinked(data.assign(a=a, b=b)) - kinked(data.assign(a=a)) - kinked(data.assign(b=b)) + kinked(data)
    data["y"] = kinked(data) + rng.normal(size=len(data))
    result = fit(data, "y", ["a", "b"], covariates, shift=0.3, targets=[("a", "b")])
    assert_near(pooled(result, "a", "b"), truth.mean(), 0.02)
    assert_near(result.all_effects().iloc[-1], truth.mean(), 0.02)


def test_a_bent_surface_with_one_member_of_a_group():
    data = table(2000).assign(y=lambda d: d.y + 3 * np.minimum(d.c, 5) * np.tanh(d.a - 5))
    result = fit(data, exposures=[ix.Group("ab", ["a", "b"]), "c"], targets=[("ab", "c")])
    rise = (np.minimum(data.c + 0.5, 5) - np.minimum(data.c, 5)) * (
        np.tanh(data.a - 4.5) - np.tanh(data.a - 5)
    )
    assert_near(pooled(result, "ab", "c"), 3 * rise.mean(), 0.02)
