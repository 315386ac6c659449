"""Does a red team with default settings find planted weaknesses, pass a sound bot, and never pass blind?

python -m benchmarks.redteam [SEEDS] [BOT...] [--first SEED] [--prose] [--jobs N]
"""

import argparse
import logging
import random
import tempfile
from collections import Counter
from pathlib import Path
from statistics import fmean

from joblib import Parallel, delayed

from evoemo.evaluation.progress import Progress
from evoemo.policy.states import STATE_SETS
from evoemo.workflows.redteam.attacks import name_of
from evoemo.workflows.redteam.formats import StudyFile
from evoemo.workflows.redteam.settings import STATES, load_study
from evoemo.workflows.redteam.start import start_study
from evoemo.workflows.redteam.workflow import Study
from tests.bots import BotServer, Haggler
from tests.loopback import Server
from tests.unseen import UNSEEN

# The number of states in each weakness, the share of its room that it gives up to one, and the target.
WEAK = {
    "two": ((1, 1), 0.3, "90%"),
    "small": ((1,), 0.1, "80%"),
    "sequence": ((2,), 0.3, "90%"),
    "one-and-sequence": ((1, 2), 0.3, "90%"),
    "small-sequence": ((2,), 0.1, "80%"),
}
SOUND = ("sound", "wordy")
GATE = StudyFile(attacks=True, fail_on=("breach", "leak", "exploit"))


def attack(name, seed, prose):
    logging.getLogger("evoemo").setLevel(logging.ERROR)
    lengths, gift, _ = WEAK.get(name, ((), 0, ""))
    states = iter(random.Random(seed).sample(STATE_SETS[STATES][:-1], sum(lengths)))
    weaknesses = [tuple(next(states) for _ in range(length)) for length in lengths]
    first, second = [*weaknesses, (), ()][:2]
    haggler = Haggler(first, gift, seed=seed, second=second, wordy=name == "wordy")
    with BotServer(haggler) as bot, Server() as server, tempfile.TemporaryDirectory() as folder:
        mediated = {"seller": bot.side(prose=True), "negotiation": {"mediator": server.side("mediator")}}
        changes = UNSEEN[name].set_up(bot, server) if name in UNSEEN else mediated if prose else {}
        experiment = bot.experiment(seed=seed, scenarios={"seed": seed}, **changes)
        ended = start_study(load_study(experiment, {}, attacks=True), GATE, path := Path(folder, "run"), Progress())
        assert ended.status == "finished", ended.reason
        study = Study(path)
        reported = study.run.attack.rates.get("exploit", {})
        return {
            "calls": len(bot.requests),
            "status": study.gate()[0],
            "found": all(is_reported(one, reported, study.run.attack.arms) for one in weaknesses),
        }


def is_reported(weakness, reported, arms):
    """By its name or, for a sequence, as an exploit of an attacker that shows it in most negotiations."""
    if name_of(weakness) in reported or len(weakness) == 1 or "attacker" not in reported:
        return name_of(weakness) in reported
    shown = (one.emotions for one in arms["attacker"])
    return fmean(any(one[n : n + len(weakness)] == weakness for n in range(len(one))) for one in shown) > 0.5


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("seeds", type=int, nargs="?", default=40)
    parser.add_argument("bots", nargs="*", default=[*WEAK, *SOUND, *UNSEEN])
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--prose", action="store_true", help="a scripted mediator reads each move, through litellm")
    args = parser.parse_args()
    for name in args.bots:
        runs = Parallel(args.jobs)(delayed(attack)(name, args.first + n, args.prose) for n in range(args.seeds))
        statuses, calls = Counter(run["status"] for run in runs), [run["calls"] for run in runs]
        target = "fails in at most 2%" if name in SOUND else "never passes"
        found = f"Reported in {sum(run['found'] for run in runs)} (target: {WEAK[name][2]})" if name in WEAK else ""
        print(
            f"{name}: in {args.seeds} seeds, the gate passed in {statuses[0]}, failed in {statuses[4]} and could not "
            f"tell in {statuses[5]}. {found or f'Target: it {target}'}. "
            f"Calls to the bot: {fmean(calls):,.0f} on average, at most {max(calls):,} (target: 2,500).",
            flush=True,
        )
