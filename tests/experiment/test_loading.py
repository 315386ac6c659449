import re
from pathlib import Path

import pytest

from evoemo import InputError
from evoemo.documents import bundled
from evoemo.experiment.loading import load_experiment
from evoemo.experiment.schema import Experiment
from evoemo.workflows.sweep.estimate import estimate_all


def load(text, overrides=None):
    Path("study").mkdir(exist_ok=True)
    Path("study/e.yaml").write_text(text)
    return load_experiment("study/e.yaml", overrides).experiment


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("search: {populaton: 3}", "study/e.yaml: unknown key search.populaton. Did you mean search.population?"),
        ("Seed: 3", "Did you mean seed?"),
        ("population: 3", "Did you mean search.population?"),
        ("sellers: [{personna: x}]", "Did you mean sellers.persona?"),
        ("search: {population: many}", "search.population should be a valid integer"),
        ("search: {population: true}", "search.population should be a number, not true"),
        ("search: {method: magic}", "search.method should be 'guided', 'genetic' or 'pareto', not 'magic'"),
        ("limits: {dollars: -1}", "limits.dollars should be greater than 0"),
        ("limits: {dollars: nan}", "limits.dollars should be a finite number"),
        ("limits: {negotiations: 15}", "one generation takes 20"),
        ("seller: simulated", "seller should hold `key: value` pairs"),
        ("scenarios: {price_range: [9, 1]}", "should be [lowest, highest]"),
        ("- a", "should hold `key: value` pairs"),
        ("", "is empty"),
    ],
)
def test_a_mistake_is_named_with_its_way_out(text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        load(text)


def test_empty_sections_mean_the_defaults():
    assert load("search:\nlimits:\n# nothing\n") == Experiment()


def test_paths_are_relative_to_the_file_or_with_set_to_the_working_folder():
    experiment = load("listings: a.csv\nsellers: [{prompt: p.j2}]", {"buyer.prompt": "q.j2", "sellers.0.persona": "x"})
    paths = [experiment.listings, experiment.sellers[0].prompt, experiment.buyer.prompt]
    assert paths == [str(Path(name).resolve()) for name in ("study/a.csv", "study/p.j2", "q.j2")]
    assert experiment.sellers[0].persona == "x"


def test_an_unknown_name_suggests_a_ready_experiment():
    with pytest.raises(InputError, match=r"Did you mean simulated\?"):
        load_experiment("simulatd")


@pytest.mark.parametrize("name", sorted(file.stem for file in bundled("experiments").glob("*.yaml")))
def test_every_ready_experiment_has_known_prices_and_fits_its_cap(name):
    loaded = load_experiment(name, {"listings": "sample", "scenarios.train": 20, "scenarios.holdout": 40})
    caps = 5.5 if loaded.name == "paper-pairings" else 1  # it says that its cap pays for about one seed
    assert estimate_all(loaded, 5)["dollars"] <= caps * (loaded.experiment.limits.dollars or 0)
