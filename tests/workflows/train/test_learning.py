"""Real trainers on real networks: what they learn, and from which tokens."""

import json
from contextlib import nullcontext
from pathlib import Path

import pytest

import evoemo

pytestmark = pytest.mark.model
SMOL = "local/HuggingFaceTB/SmolLM2-135M-Instruct"


def test_fine_tuning_lowers_the_loss_and_the_adapter_plays_wherever_a_model_does():
    import torch

    from evoemo.models.local import bfloat16

    experiment = {
        "listings": "sample",
        "scenarios": {"train": 8, "holdout": 0},
        "buyer": {"model": SMOL},
        "seller": {"model": "simulated"},
        "negotiation": {"max_turns": 1},
        "train": {"data": "simulated", "steps": 5, "batch": 2, "learning_rate": 0.002},
    }
    summary = evoemo.train(experiment, "run").summary()
    losses = [step["loss"] for step in summary["steps"]]
    assert summary["model"] == "local/run/adapter" and losses[-1] < 0.7 * losses[0]
    stored = json.loads(Path("run/experiment.json").read_text())["experiment"]["buyer"]["precision"]
    assert (stored == "bfloat16") == bfloat16.available() or torch.cuda.is_available()

    search = {"population": 2, "generations": 1, "scenarios_per_policy": 1, "race": 0}
    run = evoemo.evolve(experiment | {"buyer": {"model": summary["model"]}, "search": search}, "search")
    assert run.status == "finished" and all(one.outcome != "void" for one in run.transcripts())
    replies = [json.loads(line)["reply"]["text"] for line in Path("search/journal.jsonl").read_text().splitlines()]
    assert replies and all(text.startswith(("offer ", "accept:", "walk:")) for text in replies)


def test_the_adapter_is_an_ordinary_peft_folder_and_the_engine_gives_its_probabilities(tuned):
    import peft
    import torch
    import transformers

    from evoemo.models.local.network import Network

    folder = str(tuned.path / "adapter")
    config = peft.PeftConfig.from_pretrained(folder)
    base = transformers.AutoModelForCausalLM.from_pretrained(config.base_model_name_or_path)
    text = torch.arange(20, 60)
    plain = base(text[None]).logits[0, -1]
    theirs = peft.PeftModel.from_pretrained(base, folder)(text[None]).logits[0, -1]
    engine = Network(folder, "float32")
    ours = engine.logits(engine.step([text.tolist()])[0][-1:])[0]
    assert torch.allclose(ours, theirs, atol=1e-3) and not torch.allclose(ours, plain, atol=0.1)


@pytest.mark.parametrize("short_text", [30, 29])  # the texts go together, or each alone
def test_int8_and_dropping_the_padding_keep_the_gradient(tiny, short_text, monkeypatch):
    import torch

    from evoemo.workflows.train.processor import tuned_for_processor
    from evoemo.workflows.train.weights import TrainableAdapter

    monkeypatch.setattr("evoemo.workflows.train.processor.SHORT_TEXT", short_text)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)

    def gradient(precision, tuning):
        adapter = TrainableAdapter(tiny.removeprefix("local/"), precision, 4, 0)
        tokens, mask = torch.arange(20, 80).view(2, 30), torch.arange(30) < torch.tensor([[30], [11]])
        with tuning(adapter.decoder):
            adapter.network(tokens, mask.long(), labels=tokens.masked_fill(~mask, -100)).loss.backward()
        return torch.cat([one.grad.flatten() for one in adapter.network.parameters() if one.requires_grad])

    plain, rounded = gradient("float32", nullcontext), gradient("int8", tuned_for_processor)
    assert torch.allclose(gradient("float32", tuned_for_processor), plain, atol=1e-5)
    assert (rounded - plain).norm() < 0.15 * plain.norm()


@pytest.mark.parametrize("method", ["sft", "grpo", "cispo"])
def test_only_the_trained_sides_own_tokens_get_a_gradient(tiny, method):
    from evoemo.experiment.sections import TrainSettings
    from evoemo.workflows.train.pool import Episode
    from evoemo.workflows.train.trainers import Training
    from evoemo.workflows.train.weights import TrainableAdapter

    adapter = TrainableAdapter(tiny.removeprefix("local/"), "float32", 4, 0)
    chats = [
        (("system", "S"), ("user", "For sale"), ("assistant", "offer 70: hi"), ("user", "No"), ("assistant", end))
        for end in ("accept: yes", "walk: cut off he")
    ]

    def episode(messages):
        """Each token was drawn from among itself and token 5. A reply that was cut off has no token that ends it."""
        said = [text for role, text in messages if role == "assistant"]
        replies = [adapter.chat.reply(text)[: -1 if "cut off" in text else None] for text in said]
        return Episode(messages, tuple(tuple((token, 5) for token in reply) for reply in replies))

    episodes = [*map(episode, chats)]
    tied = [episode((*chats[0][:2], ("assistant", "walk: no")))] * 2  # a group with nothing to teach
    taught, read = [], []

    def watch(_, __, inputs, output):
        read.extend(map(adapter.tokenizer.decode, inputs["input_ids"] * inputs["attention_mask"]))

        def note(gradient):  # the state at each place predicts the next token
            for tokens, moved in zip(inputs["input_ids"], gradient.abs().sum(-1) > 0, strict=True):
                taught.append(adapter.tokenizer.decode(tokens[1:][moved[:-1]]))

        if output.last_hidden_state.requires_grad:
            output.last_hidden_state.register_hook(note)

    adapter.network.get_base_model().model.register_forward_hook(watch, with_kwargs=True)
    batch = 2 if method == "sft" else 4
    training = Training(adapter, TrainSettings(method=method, steps=1, batch=batch, group=2), 0, 0, lambda *_: None)
    if method == "sft":
        training.fine_tune(lambda _: chats)
    else:
        training.reinforce(lambda _: (episodes + tied, [1.0, 0.0, 0.5, 0.5]), 1, 1.0)
    own = ["offer 70: hi<|im_end|>accept: yes<|im_end|>", "offer 70: hi<|im_end|>walk: cut off he"]
    own[1] += "<|im_end|>" * (method == "sft")
    assert sorted(filter(None, taught)) == own and read and not any("walk: no" in text for text in read)


def test_the_trainer_gives_each_token_the_chance_with_which_it_was_sampled(small, tuned, monkeypatch):
    import torch
    from trl import GRPOTrainer

    from evoemo.models.local import writing

    sample, score, sampled, scored = writing._sample, GRPOTrainer._get_per_token_logps_and_entropies, [], []

    def noted_sample(logits, temperature, chance):
        """The chance is measured from outside, as the share of all chances that give the same token."""
        draw, low, high = sample(logits, temperature, chance), [0.0, chance], [1.0, chance]
        for bounds in (low, high) * 16:
            middle = sum(bounds) / 2
            bounds[sample(logits, temperature, middle)[0] == draw[0]] = middle
        sampled.append(high[1] - low[1])
        return draw

    def noted_score(self, *arguments, **options):
        result = score(self, *arguments, **options)
        scored.extend(result[0][result[0] < -1e-3].exp().tolist())
        return result

    monkeypatch.setattr(writing, "_sample", noted_sample)
    monkeypatch.setattr(GRPOTrainer, "_get_per_token_logps_and_entropies", noted_score)
    experiment = small(
        buyer={"model": tuned.summary()["model"], "temperature": 1.3},
        objective="tests.workflows.train.planted:even_opening",
        scenarios={"holdout": 0},
        negotiation={"max_turns": 1},
        train={"method": "grpo", "steps": 1, "batch": 8, "group": 8, "updates": 1},
    )
    evoemo.train(experiment, "run")
    gaps = (torch.tensor(scored)[:, None] - torch.tensor(sampled)).abs().min(1).values
    assert len(scored) > 30 and gaps.max() < 1e-4


def test_a_rollout_is_sampled_at_the_sides_temperature_in_every_turn_and_zero_is_refused(small, tuned, monkeypatch):
    from evoemo.models.local import writing

    sample, temperatures = writing._sample, set()
    monkeypatch.setattr(writing, "_sample", lambda logits, heat, x: temperatures.add(heat) or sample(logits, heat, x))
    buyer = {"model": tuned.summary()["model"], "temperature": 1.3}
    experiment = small(buyer=buyer, scenarios={"holdout": 0}, train={"method": "grpo", "steps": 1})
    assert max(one.turns for one in evoemo.train(experiment, "run").transcripts()) == 2 and temperatures == {1.3}
    with pytest.raises(evoemo.InputError, match=r"Set buyer\.temperature to at least"):
        evoemo.train(experiment, "cold", {"buyer.temperature": 0})


@pytest.mark.parametrize(
    ("method", "role", "protocol"),
    [("grpo", "buyer", "alternating"), ("cispo", "seller", "simultaneous"), ("grpo", "both", "simultaneous")],
)
def test_a_planted_reward_is_learned(small, tuned, method, role, protocol):
    model = {"model": tuned.summary()["model"], "temperature": 1.5, "precision": "float32"}
    experiment = small(
        role=role,
        scenarios={"holdout": 8},
        objective="tests.workflows.train.planted:even_opening",
        **{side: {"model": "simulated"} if role not in (side, "both") else model for side in ("buyer", "seller")},
        negotiation={"protocol": protocol, "max_turns": 1},
        train={"method": method, "steps": 20, "batch": 16, "group": 8, "micro_batch": 16, "learning_rate": 0.005},
        compare={"repeats": 3},
    )
    summary = evoemo.train(experiment, "run").summary()
    assert summary["after"]["reward"] > summary["before"]["reward"] + 0.25, [one["reward"] for one in summary["steps"]]
    assert {"reward", "deal_rate", "welfare", "past_limit", "honesty"} <= summary["steps"][0].keys()
