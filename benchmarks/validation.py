"""The validation study: `python -m benchmarks.validation` runs what is missing, and rewrites its page.

Each replicate has its own seed and its own line in benchmarks/runs/, so the study can be stopped and resumed.
Delete that folder after changing the method.
"""

import json
from contextlib import ExitStack
from fnmatch import fnmatch
from pathlib import Path

import click
import joblib
from tqdm import tqdm

from .replicate import OPTIONS, Cell, replicate
from .validation_page import write_page
from .validation_tables import LARGE
from .worlds import NULL_WORLDS, ROUGH_WORLDS, STUDIES, WORLDS

RUNS = Path(__file__).parent / "runs"
SLOW = ("classifier", "density", "adaptive", "repeats")
CELLS = [
    *(Cell(world, 500, 400) for world in WORLDS | NULL_WORLDS),
    *(Cell("paper", n, 200) for n in (1000, 300, 600, 3000)),
    *(Cell(world, 2000, 200) for world in WORLDS | NULL_WORLDS),
    *(Cell(study, 500, 300) for study in STUDIES),
    *(Cell("niehs", 500, 100 if option in SLOW else 200, option) for option in list(OPTIONS)[3:]),
    *(Cell(world, 500, 400, f"{k}-folds") for world, folds in NULL_WORLDS.items() for k in folds),
    *(Cell(world, LARGE, 200) for world in ROUGH_WORLDS),
]


def finished(cell):
    """The cell's replicates so far. A line that an interruption cut short is ignored."""
    path = RUNS / f"{cell.name}.jsonl"
    lines = path.read_text().splitlines() if path.exists() else []
    return {run["replicate"]: run for run in (json.loads(line) for line in lines if line.endswith("]}"))}


def run(cell, n_jobs):
    missing = sorted(set(range(cell.replicates)) - set(finished(cell)))
    results = joblib.Parallel(n_jobs, return_as="generator")(
        joblib.delayed(replicate)(cell, i) for i in missing
    )
    with (RUNS / f"{cell.name}.jsonl").open("a") as file:
        for result in tqdm(results, cell.name, len(missing), leave=False, disable=None):
            print(f"\n{json.dumps(result)}", end="", file=file, flush=True)


@click.command(help=__doc__)
@click.option("--only", multiple=True, help="Run just the cells that match, such as 'niehs_500_*'.")
@click.option("--jobs", default=-1, help="Processes to use.")
@click.option("--dask", "scheduler", help="Run the replicates on the Dask scheduler at this address.")
def main(only, jobs, scheduler):
    RUNS.mkdir(exist_ok=True)
    with ExitStack() as stack:
        if scheduler:
            from distributed import Client

            stack.enter_context(Client(scheduler))
            stack.enter_context(joblib.parallel_config(backend="dask"))
        for cell in CELLS:
            if not only or any(fnmatch(cell.name, pattern) for pattern in only):
                run(cell, jobs)
    if not only:
        write_page({cell: list(finished(cell).values()) for cell in CELLS})


if __name__ == "__main__":
    main()
