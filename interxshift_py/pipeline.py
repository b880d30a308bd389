"""The whole method: table, study, folds, discovery, targeting, result."""

import warnings
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from . import limits
from .columns import listed
from .discovery import discover
from .effects import Effects, effect_blocks, estimate_effects
from .errors import InputError
from .folds import Split, make_splits
from .intervention import Target
from .learners.library import Learners, resolve
from .learners.protocol import Estimator, weight_argument
from .nuisance import held_out_nuisances
from .options import Options
from .pooling import discovered_rows, make_pools, pooled_rows, selection_stretches
from .ratios import Ratio
from .ratios.cross_fitted import CrossFitted
from .ratios.riesz import Riesz
from .results import Result
from .results.assemble import diagnostics_table, effects_table, make_record, scores_table, tidy_table
from .shifts import Bounds, Group, Shifts
from .study import Roles, Study, make_study, named_targets
from .support import Support, adapt
from .workers import Run, choose_workers, workers


def fit(
    data: Any,
    outcome: Hashable,
    exposures: Sequence[Hashable | Group],
    covariates: Sequence[Hashable] | None = (),
    *,
    shift: Shifts,
    bounds: Bounds | None = None,
    targets: Sequence[Any] | None = None,
    top_n: int = 2,
    n_folds: int = 5,
    folds: Any = None,
    repeats: int = 1,
    level: float = 0.95,
    weights: Hashable | None = None,
    cluster: Hashable | None = None,
    strata: Hashable | None = None,
    categorical: Sequence[Hashable] | None = (),
    learners: Learners | None = None,
    discrete: bool = False,
    ratio: str = "riesz",
    estimator: str = "tmle",
    fluctuation: str = "standard",
    adaptive: bool | float = False,
    discover_only: bool = False,
    seed: int = 0,
    n_jobs: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Find the exposures and pairs that matter most under a shift, and estimate their effects.

    Args:
        data: A pandas, polars or Arrow table.
        outcome: The outcome's column. With two values it is binary, and effects are risk differences.
        exposures: Continuous columns, or `Group`s of them that move together.
        covariates: Columns to adjust for. Text is categorical, and gaps are imputed.
        shift: A number to add, `SD(0.5)`, `Scale(0.8)`, a function from the covariates to each row's amount,
            or a dict of these by exposure.
        bounds: `{exposure: (low, high)}`. A value that would cross a bound stays as observed. By default an
            exposure with no negative values has a bound at zero.
        targets: Exposures and pairs named in advance, such as `["X5", ("X1", "X7")]`.
        top_n: How many ranks of each kind to estimate. 0 turns discovery off.
        n_folds: The number of random folds.
        folds: Your own folds instead: a column name, or one label a row.
        repeats: How many random splits to average over.
        level: The confidence level.
        weights: The column of sampling weights.
        cluster: The column of clusters, which may be numbered within strata.
        strata: The column of strata.
        categorical: Covariates whose numbers are codes.
        learners: The outcome model's library: names or scikit-learn estimators, in a list or a dict.
        discrete: Use the best learner alone instead of the stack.
        ratio: "riesz", "classifier" or "density".
        estimator: "tmle" or "onestep".
        fluctuation: "standard" or "weighted".
        adaptive: Shrink each shift until the data support it. A number is the largest weight to allow.
        discover_only: Stop after ranking, with g-computation scores and no intervals.
        seed: Decides the folds and any randomness in the learners.
        n_jobs: Cores to use. By default, several only for a large fit. It never changes the numbers.
        progress: Show a progress bar. By default, only in a terminal.

    Raises:
        InputError: For data or arguments that cannot be used.
    """
    options = Options(
        top_n, n_folds, repeats, level, discrete, ratio, estimator, fluctuation, adaptive, discover_only, seed
    )
    fold_column = folds if isinstance(folds, str) else None
    roles = Roles(
        outcome,
        listed(exposures),
        listed(covariates),
        listed(categorical),
        weights,
        cluster,
        strata,
        fold_column,
    )
    table = roles.select(data)
    named = named_targets(roles, targets)
    study = make_study(table, roles, shift, bounds)
    splits = make_splits(study, folds if fold_column is None else table[fold_column], options)
    library = resolve(learners, study.binary, seed % 2**32, len(study.moves))
    _check_together(study, library, named, options)
    own_models = learners is None and ratio == "riesz"
    with workers(
        *choose_workers(n_jobs, len(study.y), len(study.moves), repeats, own_models), progress
    ) as run:
        result = _analyse(study, splits, library, named, options, run, own_folds=folds is not None)
    for name, cause in result.record.failures.items():
        warnings.warn(f"The learner {name!r} failed and was left out: {cause}", stacklevel=2)
    return result


def _analyse(
    asked: Study,
    splits: Sequence[Split],
    library: Mapping[str, Estimator],
    named: Sequence[Target],
    options: Options,
    run: Run,
    own_folds: bool,
) -> Result:
    study = adapt(asked, options.max_ratio) if options.adaptive else asked
    support = Support(study.data)
    candidates = support.candidates() if options.top_n else []
    training = [partial(discover, study, split, library, candidates, options) for split in splits]

    if options.discover_only:
        folds = run("Discovery", training)
        pools, nuisances = make_pools(folds, []), []
        rows, everything = list(discovered_rows(pools, folds)), scores_table(study, folds)
    else:
        riesz, *folds = run("Discovery", [partial(Riesz.of, study), *training])
        models = [replace(fold, scores={}) for fold in folds]  # every task would carry all pairs' scores
        blocks = [
            partial(estimate_effects, study, models, riesz, block, options) for block in effect_blocks(study)
        ]
        effects = Effects.joined(run("All pairs", blocks))
        ratio = _ratio(study, riesz, options.ratio)
        nuisances = run(
            "Targeting", [partial(held_out_nuisances, f, ratio, named, study.isolated) for f in folds]
        )
        pools = make_pools(folds, named)
        rows = [
            row
            for pool, stretch in zip(pools, selection_stretches(pools, folds, effects, options), strict=True)
            for row in pooled_rows(pool, stretch, study, folds, nuisances, options)
        ]
        everything = effects_table(study, effects, options.level)

    return Result(
        tidy_table(study, rows),
        everything,
        diagnostics_table(study, support, pools, folds, nuisances),
        make_record(asked, study, folds, candidates, named, options, own_folds),
    )


def _ratio(study: Study, riesz: Riesz, method: str) -> Ratio:
    if method == "classifier":
        from .ratios.classifier import classifier_ratio

        return CrossFitted(study, classifier_ratio)
    if method == "density":
        from .ratios.density import density_ratio

        return CrossFitted(study, density_ratio)
    return riesz


def _check_together(
    study: Study, library: Mapping[str, Estimator], named: Sequence[Target], options: Options
) -> None:
    """Refuse arguments that are each fine alone."""
    if options.ratio == "density" and len(study.moves) > len(study.roles.exposures):
        raise InputError('ratio="density" cannot model a group of exposures. Use "riesz" or "classifier".')
    if options.discover_only and named:
        raise InputError("discover_only=True estimates nothing, so it cannot be combined with targets.")
    for name, learner in library.items():
        learner = getattr(learner, "learner", learner)
        if study.roles.weights is not None and weight_argument(learner) is None:
            raise InputError(f"The learner {name!r} takes no sample_weight, so it cannot use the weights.")
        if not study.binary and hasattr(learner, "predict_proba"):
            raise InputError(
                f"The learner {name!r} is a classifier, but the outcome has more than two values."
            )
    p = len(study.roles.exposures)
    chosen = min(8 * options.top_n, p + 2 * options.top_n, p * (p + 1) // 2)
    limits.check_targets(len(study.y), chosen + len(named), options.repeats)
