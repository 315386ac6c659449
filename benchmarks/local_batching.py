"""Negotiations per minute of the local model, batched and one at a time, on the same generation of `default`."""

import argparse
import tempfile
import time
from contextlib import closing
from pathlib import Path

from evoemo.evaluation.cases import training_cases
from evoemo.evaluation.evaluator import Evaluator
from evoemo.evaluation.progress import Progress
from evoemo.evolution.start import prepare_setup
from evoemo.experiment.loading import load_experiment
from evoemo.negotiation.moves import Candidate
from evoemo.search.breeding import initial_population
from evoemo.search.genome import as_policy
from evoemo.storage.folder import RunFolder


def per_minute(workers, folder):
    """Each measurement loads the model anew, so neither inherits the other's cache. Loading is not timed."""
    loaded = load_experiment("default", {"limits.workers": workers})
    experiment, setup = loaded.experiment, prepare_setup(loaded)
    genomes = initial_population(experiment.search, 0, experiment.states, ())
    candidates = [Candidate(as_policy(genome, experiment.search)) for genome in genomes]
    cases = training_cases(experiment, setup.train, "search", 0, experiment.search.scenarios_per_policy)
    with (
        closing(Evaluator(experiment, setup.prompts, Progress())) as evaluator,
        evaluator.journalling(RunFolder(folder), 0),
    ):
        began = time.perf_counter()
        return len(evaluator.play("benchmark", candidates, cases)) * 60 / (time.perf_counter() - began)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--workers", type=int, nargs="+", default=[40, 1])
    rates = {}
    for workers in parser.parse_args().workers:
        with tempfile.TemporaryDirectory() as folder:
            rates[workers] = per_minute(workers, Path(folder))
        print(f"{workers} at once: {rates[workers]:.1f} negotiations a minute", flush=True)
    print(f"ratio: {rates[max(rates)] / rates[min(rates)]:.1f} (target: at least 5)")
