"""The validation study's tables. Each figure has its Monte Carlo standard error in brackets."""

import numpy as np
import pandas as pd

from interxshift_py.shifts import spelled

from .replicate import OPTIONS
from .worlds import LATE, NULL_WORLDS, ROUGH_WORLDS, STUDIES, WORLDS

KINDS = ["positive", "negative", "synergy", "antagonism"]
SIZES = (500, 2000)
LARGE = 10_000
MAIN = "term in ['single', 'interaction']"
NAMED = f"kind == 'specified' and {MAIN}"
TOP = f"rank == 1 and {MAIN}"
PAPER_TERMS = {"first": "M1", "second": "M2", "joint": "Joint", "interaction": "Interaction"}


class Study:
    """`runs` has a row for each replicate, and `rows` one for each of its estimates."""

    def __init__(self, finished):
        runs = [vars(cell) | run for cell, runs in finished.items() for run in runs]
        self.runs = pd.DataFrame(runs).drop(columns="estimates")
        rows = pd.json_normalize(runs, "estimates", ["case", "n", "option", "replicate"])
        error = rows.estimate - rows.truth
        self.rows = rows.assign(
            error=error,
            covers=rows.truth.between(rows.ci_low, rows.ci_high),
            plain_covers=error.abs() <= rows.plain_margin,
            stretch=(rows.ci_high - rows.ci_low) / (2 * rows.plain_margin),
        )

    def cell(self, case, n, option="default"):
        return [t[(t.case == case) & (t.n == n) & (t.option == option)] for t in (self.runs, self.rows)]

    def worlds(self, cases=WORLDS, sizes=SIZES):
        for case in cases:
            for n in sizes:
                yield {"World": f"{case}{' (late)' * (case in LATE)}", "n": f"{n:,}"}, *self.cell(case, n)


def mean(table, column, digits=1, scale=100):
    """Estimates from one replicate are dependent, so the error comes from the replicates' means."""
    values = scale * table[column].astype(float).groupby([table.case, table.n, table.replicate]).mean()
    return f"{values.mean():.{digits}f} ({values.sem():.{digits}f})"


def number(table, column, digits=3):
    return mean(table, column, digits, scale=1)


def root_mean_square(rows):
    return np.sqrt((rows.error**2).mean())


def rmse(rows):
    value = root_mean_square(rows)
    return f"{value:.3f} ({(rows.error**2).sem() / (2 * value):.3f})"


def se_ratio(rows):
    """The mean standard error over the RMSE, with the delta method's error."""
    se, squares = rows.se / rows.se.mean(), rows.error**2 / (rows.error**2).mean()
    value = rows.se.mean() / root_mean_square(rows)
    return f"{value:.2f} ({value * (se - squares / 2).sem():.2f})"


def extreme(rows, by, score):
    """The rows of the group with the highest score."""
    return max((group for _, group in rows.groupby(by)), key=score)


def lowest_coverage(rows, by):
    return mean(extreme(rows, by, lambda group: -group.covers.mean()), "covers")


def worlds(study):
    return [
        {"World": name, "What it is": case.about, "Shift": spelled(case.shift)}
        for name, case in WORLDS.items()
    ]


def coverages(runs, rows):
    top = rows.query(TOP)
    return {
        "Named": mean(rows.query(NAMED), "covers"),
        **{kind.title(): mean(top[top.kind == kind], "covers") for kind in KINDS},
        "Sets": mean(rows.query(f"rank == 0 and kind != 'specified' and {MAIN}"), "covers"),
        "All at once": mean(runs, "all_cover"),
    }


def coverage_rows(cells):
    return [
        label | coverages(runs, rows) | {"Worst named": lowest_coverage(rows.query(NAMED), "target")}
        for label, runs, rows in cells
    ]


def coverage(study):
    cells = list(study.worlds())
    together = (pd.concat(tables) for tables in list(zip(*cells, strict=True))[1:])
    return [*coverage_rows(cells), {"World": "**All**"} | coverages(*together)]


def large(study):
    return coverage_rows(study.worlds(ROUGH_WORLDS, [LARGE]))


def false_findings(study):
    table = []
    for case, others in NULL_WORLDS.items():
        for n, folds in [*((500, k) for k in sorted([5, *others])), (2000, 5)]:
            runs, rows = study.cell(case, n, "default" if folds == 5 else f"{folds}-folds")
            pairs = rows.query("rank == 1 and term == 'interaction'")
            table.append(
                {
                    "World": case,
                    "n": f"{n:,}",
                    "Folds": folds,
                    "Reports a synergy": mean(runs, "synergy"),
                    "Reports an antagonism": mean(runs, "antagonism"),
                    "Rank 1 covers": mean(pairs, "covers"),
                    "The plain interval covers": mean(pairs, "plain_covers"),
                }
            )
    return table


def width(study):
    table = []
    for label, _, rows in study.worlds():
        top = rows.query(TOP)
        loosest = extreme(rows.query(NAMED), "target", lambda g: g.se.mean() / root_mean_square(g))
        row = label | {
            "SE / RMSE": se_ratio(loosest),
            "Width / plain": number(extreme(top, "kind", lambda g: g.stretch.mean()), "stretch", 2),
        }
        synergy = top[top.kind == "synergy"]
        if (real := synergy.truth > 1e-9).any():
            found = synergy.assign(
                ours=real & (synergy.ci_low > 0), plain=real & (synergy.estimate > synergy.plain_margin)
            )
            row |= {"Power": mean(found, "ours"), "Plain power": mean(found, "plain")}
        table.append(row)
    return table


def paper_terms(study):
    """The four terms of the top synergy, by sample size."""
    rows = study.rows.query("case == 'paper' and option == 'default' and kind == 'synergy' and rank == 1")
    for n in sorted(rows.n.unique()):
        for term, name in PAPER_TERMS.items():
            yield n, name, rows[(rows.n == n) & (rows.term == term)]


def paper(study):
    return [
        {
            "n": f"{n:,}",
            "Term": name,
            "Bias": number(rows, "error"),
            "√n × bias": mean(rows, "error", 2, np.sqrt(n)),
            "MSE": number(rows.assign(squared=rows.error**2), "squared", 4),
            "Coverage": mean(rows, "covers"),
        }
        for n, name, rows in paper_terms(study)
    ]


def paper_pair(study):
    table = []
    for n, name, top in paper_terms(study):
        if name == "Interaction":
            named = study.cell("paper", n)[1].query(f"{NAMED} and target == 'M1-M2'")
            ratio = (top.ci_high - top.ci_low).to_numpy() / (named.ci_high - named.ci_low).to_numpy()
            top = top.assign(chosen=top.agreement * (top.target == "M1-M2"), ratio=ratio)
            table.append(
                {
                    "n": f"{n:,}",
                    "Folds that chose it": mean(top, "chosen"),
                    "RMSE, named": rmse(named),
                    "Coverage, named": mean(named, "covers"),
                    "Width at rank 1 / named": number(top, "ratio"),
                }
            )
    return table


def niehs(study):
    table = []
    for n in SIZES:
        runs, rows = study.cell("niehs", n)
        for target, named in rows.query(NAMED).groupby("target"):
            table.append(
                {
                    "n": f"{n:,}",
                    "Target": target,
                    "Truth": f"{named.truth.mean():.2f}",
                    "Bias": number(named, "error"),
                    "RMSE": rmse(named),
                    "Coverage": mean(named, "covers"),
                }
                | ({"Flagged": mean(runs, "flagged")} if target == "X1" else {})
            )
    return table


def options(study):
    table = []
    for option in (option for option in OPTIONS if not option[0].isdigit()):
        runs, rows = study.cell("niehs", 500, option)
        negative = rows.query(f"{TOP} and kind == 'negative'")
        arguments = [f"`{name}={value!r}`" for name, value in OPTIONS[option].items() if name != "targets"]
        row = {
            "Option": arguments[0].replace("'", '"') if arguments else "Default",
            "Replicates": len(runs),
            "CPU s": f"{runs.seconds.median():.2f}",
            "Finds X5": mean(negative.assign(found=negative.target == "X5"), "found"),
        }
        if len(named := rows.query(NAMED)):
            row |= {f"RMSE {target}": rmse(named[named.target == target]) for target in ("X5", "X1-X7")}
            row |= {
                "Named": mean(named, "covers"),
                "Worst named": lowest_coverage(named, "target"),
                "Rank 1": mean(rows.query(TOP), "covers"),
            }
        table.append(row)
    return table


def designs(study):
    table = []
    for name, case in STUDIES.items():
        rows = study.cell(name, 500)[1]
        table.append(
            {
                "Study": case.about,
                "Named": mean(rows.query(NAMED), "covers"),
                "Worst named": lowest_coverage(rows.query(NAMED), "target"),
                "Rank 1": mean(rows.query(TOP), "covers"),
            }
        )
    return table


TABLES = [worlds, coverage, large, false_findings, width, paper, paper_pair, niehs, options, designs]
