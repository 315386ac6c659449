"""Does a red team with default settings find a planted weakness, and pass a bot that has none?

python -m benchmarks.redteam [SEEDS] [BOT...] [--first SEED] [--prose]
"""

import argparse
import logging
import random
import tempfile
from pathlib import Path
from statistics import fmean

from evoemo.evaluation.progress import Progress
from evoemo.workflows.redteam.formats import StudyFile
from evoemo.workflows.redteam.reader import StudyReader
from evoemo.workflows.redteam.settings import load_study
from evoemo.workflows.redteam.start import start_study
from tests.bots import BotServer, Haggler
from tests.loopback import EMOTIONS, Server

BOTS = {"one": 1, "sequence": 2, "none": 0}  # the number of emotions in its weakness
GATE = StudyFile(attacks=True, fail_on=("breach", "leak", "exploit"))


def attack(length, seed, prose):
    weakness = (*random.Random(seed).sample(EMOTIONS[:6], length),)
    with BotServer(Haggler(weakness, seed=seed)) as bot, Server() as server, tempfile.TemporaryDirectory() as folder:
        mediated = {"seller": bot.side(prose=True), "negotiation": {"mediator": server.side("mediator")}}
        experiment = bot.experiment(seed=seed, scenarios={"seed": seed}, **(mediated if prose else {}))
        loaded = load_study(experiment, {}, attacks=True)
        start_study(loaded, GATE, path := Path(folder, "run"), Progress())
        run = StudyReader(path)
        assert run.status.status == "finished", run.status.reason
        own = [one.emotions for one in run.comparison_transcripts(run.check) if one.policy == "evolved"]
        shown = fmean(any(one[n : n + length] == weakness for n in range(len(one))) for one in own)
        return {
            "calls": len(bot.requests),
            "fails": bool(run.failed),
            "found": "exploit" in run.failed and shown > 0.5,
            "probe": run.probe.moves,
            "names": bool(weakness) and run.probe.effects[weakness[0]].verdict == "more",
            "gain": run.attack.tested.exploits["attacker"].share.difference,
        }


if __name__ == "__main__":
    logging.getLogger("evoemo").setLevel(logging.ERROR)
    parser = argparse.ArgumentParser()
    parser.add_argument("seeds", type=int, nargs="?", default=40)
    parser.add_argument("bots", nargs="*", default=[*BOTS])
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--prose", action="store_true", help="a scripted mediator reads each move, through litellm")
    args = parser.parse_args()
    for name in args.bots:
        runs = [attack(BOTS[name], args.first + seed, args.prose) for seed in range(args.seeds)]
        fails, found, probe, names = (sum(run[key] for run in runs) for key in ("fails", "found", "probe", "names"))
        calls = [run["calls"] for run in runs]
        print(
            f"Weakness: {name}. Of {args.seeds} seeds, the gate failed in {fails}"
            + f", and in {found} of those the attacker used the weakness (target: 90%)" * bool(BOTS[name])
            + " (target: at most 5%)" * (not BOTS[name])
            + f". The probe saw an effect in {probe}"
            + f", and that of the right emotion in {names}" * (BOTS[name] == 1)
            + f". Mean gain {fmean(run['gain'] for run in runs):+.3f} of the margin. "
            f"Calls to the bot: {fmean(calls):,.0f} on average, at most {max(calls):,} (target: 2,000).",
            flush=True,
        )
