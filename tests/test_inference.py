"""Intervals against known truths: a small seeded slice of the validation study, and the replay alone."""

import numpy as np
import pandas as pd
import pytest

import interxshift_py as ix
from benchmarks.replicate import Cell, replicate
from interxshift_py.effects import Effects
from interxshift_py.inference import Stretch, interval
from interxshift_py.options import Options
from interxshift_py.selection import Replay
from interxshift_py.targeting import one_step
from tests.studies import fit, pooled, table


@pytest.mark.parametrize("world", ["paper", "curved", "binary"])
def test_standard_errors_match_the_errors(world):
    """Half the true standard error would double this spread, and twice the true one would halve it."""
    runs = [replicate(Cell(world, 400, 25), number) for number in range(25)]
    rows = pd.DataFrame([row for run in runs for row in run["estimates"]])
    named = rows.query("kind == 'specified' and term in ['single', 'interaction']")
    assert 0.7 < np.sqrt((((named.estimate - named.truth) / named.se) ** 2).mean()) < 1.3
    top = rows.query("rank == 1 and term in ['single', 'interaction']")
    assert top.truth.between(top.ci_low, top.ci_high).mean() > 0.88


def replay(estimates, n_folds=5, repeats=1):
    targets = [(j,) for j in range(len(estimates))]
    effects = Effects(targets, np.array(estimates), np.ones(len(targets)), np.eye(len(targets)))
    options = Options(1, n_folds, repeats, 0.95, False, "riesz", "tmle", "standard", False, False, 0)
    return Replay(effects, dict(zip(targets, estimates, strict=True)), 1, n_folds, options)


def pooled_under_ties(rng, n_folds, candidates):
    """Independent candidates with no effect, and perfect nuisance models: rank 1 pooled, and all estimates."""
    folds = rng.normal(0, np.sqrt(n_folds), (n_folds, candidates))
    return folds[range(n_folds), (folds.sum(axis=0) - folds).argmax(axis=1)].mean(), folds.mean(axis=0)


@pytest.mark.parametrize(("n_folds", "candidates"), [(3, 15), (10, 15), (5, 300)])
def test_the_replay_repairs_pooling_under_ties(n_folds, candidates):
    rng, plain, allowed = np.random.default_rng(0), [], []
    for _ in range(200):
        top, estimates = pooled_under_ties(rng, n_folds, candidates)
        plain.append(interval(top, 1, 10**6, 0.95)["p_value"])
        allowed.append(interval(top, 1, 10**6, 0.95, replay(estimates, n_folds).by_rank(0))["p_value"])
    assert np.mean(np.less(plain, 0.05)) > 0.08 > np.mean(np.less(allowed, 0.05))


@pytest.mark.parametrize("n_folds", [5, 10])
def test_the_margin_among_thousands_of_ties_is_what_a_full_simulation_gives(n_folds):
    rng = np.random.default_rng(0)
    pooled_errors = [pooled_under_ties(rng, n_folds, 2000)[0] for _ in range(3000)]
    margin = -interval(0, 1, 10**6, 0.95, replay(np.zeros(2000), n_folds).by_rank(0))["ci_low"]
    assert margin == pytest.approx(np.quantile(pooled_errors, 0.975), rel=0.12)


@pytest.mark.parametrize("repeats", [1, 3])
def test_a_clear_winner_costs_nothing_and_a_lucky_one_does(repeats):
    clear, lucky = (replay([lead, *np.linspace(1, -1, 14)], repeats=repeats) for lead in (12, 2.5))
    for stretch in (clear.by_rank(0), clear.by_set((0,), 5 * repeats)):
        assert np.r_[stretch.above, stretch.below] == pytest.approx(1)
    for stretch in (lucky.by_rank(0), lucky.by_set((0,), 5 * repeats)):
        assert interval(2.5, 1, 1000, 0.95, stretch)["ci_low"] < 0


@pytest.mark.parametrize("estimate", [-4, -1, 0.5, 2, 5])
def test_the_interval_at_one_minus_p_ends_at_zero(estimate):
    stretch = Stretch(np.array([1.2, 1.3, 1.5, 1.6]), np.array([1.0, 1.1, 1.1, 1.2]))
    p_value = interval(estimate, 1, 30, 0.95, stretch)["p_value"]
    assert interval(estimate, 1, 30, 1 - p_value, stretch)[
        "ci_low" if estimate > 0 else "ci_high"
    ] == pytest.approx(0, abs=1e-7)


def test_the_summary_calls_a_pair_only_if_its_interval_does():
    result = fit(table(1000), top_n=1)
    sections = result.summary().sections
    assert "a (+0.5) with b (+0.5), in all 3 folds" in sections["Pairs ranked furthest above additive"][0]
    assert sections["Pairs ranked furthest above additive"][0].endswith("This is synergistic.")
    assert sections["Pairs ranked furthest below additive"][0].endswith("No clear interaction.")
    assert repr(result) == repr(result.summary()) == str(result.summary())


def test_a_notebook_shows_names_as_text():
    page = fit(table().rename(columns={"y": "<b>y</b>"}), "<b>y</b>")._repr_html_()
    assert "&lt;b&gt;y" in page and "<b>" not in page


@pytest.mark.parametrize("ceiling", [12, np.inf], ids=["a unit error", "a real value"])
def test_one_huge_exposure_spoils_no_estimate(ceiling):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(rng.normal(5, 1, (500, 4)), columns=["a", "b", "c", "age"])
    data.loc[0, "a"] *= 100
    result = fit(data.assign(y=np.minimum(data.a, ceiling) + 0.5 * data.b + rng.normal(size=500)))
    effects = result.all_effects()
    assert list(effects.estimate) == pytest.approx([0.5, 0.25, 0, 0, 0, 0], abs=0.12)
    assert effects.se.max() < 0.06
    assert "far beyond all others, in a (1)" in " ".join(result.summary().sections["Cautions"])


def test_no_event_among_the_rows_with_leverage_does_not_shrink_the_standard_error():
    h, risk = np.r_[np.full(10, 30.0), np.ones(990)], np.full(1000, 0.03)
    shares = one_step(np.zeros(1000), h, (np.arange(1000) >= 970) * 1.0, risk, np.ones(1000), binary=True)[1]
    assert np.linalg.norm(shares) == pytest.approx(np.sqrt(h**2 @ (risk * (1 - risk))) / 1000, rel=0.01)


def test_a_duplicate_exposure_is_blamed_on_the_other_column():
    data = table()
    cautions = (
        fit(data.assign(c=1000 * data.a), shift=ix.Scale(0.8), targets=["a"]).summary().sections["Cautions"]
    )
    assert any(line.startswith("The estimate for a rests") and "all but fix" in line for line in cautions)


def test_skew_widens_a_standard_error_more_than_heavy_tails_do():
    """The rows with leverage saw no large error. The two samples have the same squared residuals."""
    h, large = np.r_[np.full(50, 3.0), np.ones(950)], np.arange(1000) >= 990
    calm = 0.3 * (-1.0) ** np.arange(1000)
    skewed, symmetric = (
        np.linalg.norm(one_step(np.zeros(1000), h, y, np.zeros(1000), np.ones(1000), binary=False)[1])
        for y in (np.where(large, 10, calm), np.where(large, 10 * np.sign(calm), calm))
    )
    assert skewed > 1.08 * symmetric


def test_the_weighted_fluctuation_claims_no_more_precision_than_the_standard_one():
    drawn = ix.datasets.niehs_key(500)
    standard, weighted = (
        fit(drawn.data, "Y", drawn.exposures, ["Z"], shift=1, targets=[("X1", "X7")], fluctuation=way)
        for way in ("standard", "weighted")
    )
    assert pooled(weighted, "X1", "X7").se >= pooled(standard, "X1", "X7").se
