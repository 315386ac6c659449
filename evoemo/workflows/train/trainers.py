"""TRL's trainers, given our negotiations as tokens. The losses and the training loop are theirs."""

import math
import os
import warnings
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from tempfile import TemporaryDirectory
from typing import Any

import datasets
import torch
import transformers
from peft.helpers import disable_input_dtype_casting
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from evoemo.errors import Stopped
from evoemo.experiment.sections import TrainSettings
from evoemo.models import Draw, Message
from evoemo.models.local.writing import TOP_K
from evoemo.seeds import derive
from evoemo.text import one_line
from evoemo.workflows.train.pool import Episode
from evoemo.workflows.train.processor import tuned_for_processor
from evoemo.workflows.train.weights import TrainableAdapter

WARM_UP_STEPS = 3
LAST_RATE = 0.1  # of train.learning_rate, which falls in a straight line
CISPO_CLIP = 5.0  # the most that an importance weight counts for, as in TRL's manual
IGNORED = -100  # as a label
NO_TOKEN = -1  # pads a token's support
Draws = dict[int, Draw]  # by their places in a text
Rollouts = tuple[Sequence[Episode | None], Sequence[float | None]]  # group after group, and their rewards


@dataclass
class Training:
    """The steps that are left of a run. A resume is a new trainer, with the stored optimizer."""

    adapter: TrainableAdapter
    settings: TrainSettings
    seed: int
    step: int  # how many are done
    step_ended: Callable[[int, float, int], None]  # with the step, its loss and its tokens

    def fine_tune(self, batch: Callable[[int], Sequence[Sequence[Message]]]) -> None:
        rows, tokens = [], {}
        for step in range(self.step + 1, self.settings.steps + 1):
            texts = sorted(map(self._labelled, batch(step)), key=lambda text: len(text["labels"]))  # for less padding
            rows += texts
            tokens[step] = sum(len(text["labels"]) for text in texts)
        options = {"dataset_kwargs": {"skip_prepare_dataset": True}, "train_sampling_strategy": "sequential"}
        self._run(SFTTrainer, SFTConfig, options, rows, self.settings.batch, 1, tokens)

    def reinforce(self, play: Callable[[int], Rollouts], sides: int, temperature: float) -> None:
        """Each token is scored as it was sampled: at `temperature`, and among the tokens that could have been drawn."""
        settings, tokens, taught = self.settings, dict[int, int](), dict[tuple[int, ...], Draws]()
        episodes = sides * settings.batch

        def rollout(*_: Any) -> dict[str, Any]:
            played, rewards = play(step := self.step + 1)
            end = self.adapter.chat.end
            texts = [self._sampled(one) if one else ([end, end], {}) for one in played]
            tokens[step] = sum(len(text[0]) for text in texts)
            earned = [reward if one else None for one, reward in zip(played, rewards, strict=True)]
            taught.clear()
            for first in range(0, episodes, settings.group):
                if len({*earned[first : first + settings.group]}) > 1:  # otherwise every advantage is 0
                    taught.update({(*text,): draws for text, draws in texts[first : first + settings.group]})
            torch.manual_seed(derive(self.seed, "updates", step))
            # All but the first token counts as the completion, so that nothing is padded on the left.
            return {
                "prompt_ids": [text[:1] for text, _ in texts],
                "completion_ids": [text[1:] for text, _ in texts],
                "env_mask": [[int(place in draws) for place in range(1, len(text))] for text, draws in texts],
                "logprobs": None,
                "earned": earned,
            }

        def reward(earned: list[float | None], **_: Any) -> list[float | None]:
            return earned

        def score_as_sampled(_: Any, __: Any, inputs: dict[str, Any]) -> None:
            """TRL would score the other side's tokens, and texts with no advantage, only to multiply them by 0."""
            texts = inputs["input_ids"]
            inputs["attention_mask"] = inputs["attention_mask"].clone()
            inputs["support_ids"] = texts.new_full((*texts.shape, TOP_K), NO_TOKEN)
            rows = (inputs[name] for name in ("input_ids", "attention_mask", "labels", "support_ids"))
            for text, seen, labels, supports in zip(*rows, strict=True):
                places = seen.nonzero()[:, 0]
                labels[:] = IGNORED
                if not (draws := taught.get((*text[places].tolist(),), {})):
                    seen[2:] = 0
                for place, draw in draws.items():
                    labels[places[place]] = draw[0]
                    supports[places[place], : len(draw)] = texts.new_tensor(draw)

        options = {
            "loss_type": settings.method,
            "epsilon_high": CISPO_CLIP if settings.method == "cispo" else None,
            "num_generations": settings.group,
            "generation_batch_size": episodes,
            "temperature": temperature,
            "shuffle_dataset": False,
        }
        rows = [{"prompt": "listing"}] * ((settings.steps - self.step) * episodes // settings.group)
        each, hooks = episodes // settings.updates, {"rollout_func": rollout, "reward_funcs": reward}
        with self.adapter.network.register_forward_pre_hook(score_as_sampled, with_kwargs=True):
            self._run(GRPOTrainer, GRPOConfig, options, rows, each, settings.updates, tokens, **hooks)

    def _labelled(self, messages: Sequence[Message]) -> dict[str, list[int]]:
        replies = [self.adapter.chat.reply(text) for role, text in messages if role == "assistant"]
        tokens, starts = self.adapter.chat.with_replies(messages, replies)
        labels = [IGNORED] * len(tokens)
        for start, reply in zip(starts, replies, strict=True):
            labels[start : start + len(reply)] = reply
        return {"input_ids": tokens, "labels": labels}

    def _sampled(self, episode: Episode) -> tuple[list[int], Draws]:
        """The replies are the very tokens that were drawn, which their text need not encode to."""
        chat, said = self.adapter.chat, (text for role, text in episode.messages if role == "assistant")
        replies = [[draw[0] for draw in own] or chat.reply(text) for own, text in zip(episode.draws, said, strict=True)]
        tokens, starts = chat.with_replies(episode.messages, replies)
        placed = (enumerate(own, start) for own, start in zip(episode.draws, starts, strict=True))
        return tokens, dict(chain.from_iterable(placed))

    def _run(
        self,
        trainer_type: Any,
        config_type: Any,
        options: dict[str, Any],
        rows: Sequence[object],
        each: int,
        updates: int,
        tokens: dict[int, int],
        **hooks: Any,
    ) -> None:
        """A step has `updates` updates, from `each` texts."""
        adapter, settings, first, on_cpu = self.adapter, self.settings, self.step, self.adapter.device == "cpu"
        micro_batch = math.gcd(each, settings.micro_batch)
        for group in adapter.optimizer.param_groups:
            group["lr"] = group["initial_lr"] = settings.learning_rate
        schedule = torch.optim.lr_scheduler.LambdaLR(
            adapter.optimizer, lambda update: rate_at(first + update // updates, settings.steps)
        )

        def logged(*_: Any, logs: dict[str, float], **__: Any) -> None:
            if "loss" in logs:
                self.step += 1
                self.step_ended(self.step, logs["loss"], tokens[self.step])

        os.environ["TRL_EXPERIMENTAL_SILENCE"] = os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
        datasets.disable_progress_bars()
        with TemporaryDirectory() as unused, warnings.catch_warnings(action="ignore"):
            config = config_type(
                unused,
                max_steps=(settings.steps - first) * updates,
                per_device_train_batch_size=micro_batch,
                gradient_accumulation_steps=each // micro_batch,
                logging_steps=updates,
                use_cpu=on_cpu,
                bf16=adapter.bfloat16,
                gradient_checkpointing=not on_cpu,
                seed=derive(self.seed, "trainer"),
                **{"save_strategy": "no", "report_to": [], "disable_tqdm": True, **options},
            )
            trainer = trainer_type(
                model=adapter.network,
                args=config,
                train_dataset=datasets.Dataset.from_list(rows),
                processing_class=adapter.tokenizer,
                optimizers=(adapter.optimizer, schedule),
                callbacks=[type("StepEnd", (transformers.TrainerCallback,), {"on_log": logged})()],
                **hooks,
            )
            trainer.remove_callback(transformers.PrinterCallback)
            try:
                tuning = tuned_for_processor(adapter.decoder) if on_cpu else nullcontext()
                with disable_input_dtype_casting(adapter.network), tuning:
                    trainer.train()
            except torch.OutOfMemoryError as error:
                raise Stopped(f"Memory ran out ({one_line(str(error), 100)}). Lower train.micro_batch.") from None


def rate_at(done: int, steps: int) -> float:
    """As a share of train.learning_rate, after this many steps."""
    return min((done + 1) / min(WARM_UP_STEPS, steps), 1 - (1 - LAST_RATE) * done / steps)
