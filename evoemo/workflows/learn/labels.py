"""Having a judge name the state of each message that a log leaves unlabelled."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from hashlib import sha256

from joblib import Parallel, delayed

from evoemo.errors import InputError, Stopped, Void, log
from evoemo.evaluation.cost import SAMPLED, RequestRecorder, check_prices, requests_cost
from evoemo.evaluation.estimate import announce_cost
from evoemo.evaluation.evaluator import FEWEST_JUDGED, GRACE_SECONDS
from evoemo.evaluation.progress import Progress
from evoemo.evaluation.tasks import open_models
from evoemo.experiment.schema import Experiment
from evoemo.models import CallBudget, ModelSettings, open_journal
from evoemo.scoring.expression.judges import build_expression_judge, rates_expression
from evoemo.storage.folder import RunFolder
from evoemo.storage.spend import journal_loss, record_spend, refuse_loss

Texts = Mapping[int, str]  # one chat's, by their places


def label_chats(chats: Sequence[Texts], experiment: Experiment, folder: RunFolder, progress: Progress) -> list[Texts]:
    """The states that the judge gave. Calls are journalled by their text, so a longer log pays only for what is new."""
    settings, limits = experiment.honesty.judge, experiment.limits
    assert settings
    if not rates_expression(settings):
        raise InputError(f"{settings.model} can't name a message's state. Give another --judge.")
    check_prices(experiment)
    refuse_loss(journal_loss(folder.path), "choose another --out")
    with closing(open_models(experiment)) as pool, open_journal(folder.journal) as journal:
        budget, answered = CallBudget(journal, limits.dollars, limits.workers), list[bool]()
        judge = build_expression_judge(settings, pool.bind(budget)["honesty.judge"], experiment.state_table)
        log.info("%s labels %d messages, in %s.", settings.model, sum(map(len, chats)), folder.path)
        if experiment.costs_money:
            announce_cost("Labelling them all", experiment, _estimate(chats, experiment, settings), journal.committed())
        progress.stage = "labelling"
        progress.begin(budget, 0, len(chats))

        def label(texts: Texts) -> Texts:
            found: Texts = {}
            try:
                budget.check()
                found = judge(sha256(ascii([*texts.values()]).encode()).hexdigest()[:16], texts)
            except Stopped as reason:  # the other threads end too, once their calls in flight are journalled
                budget.stop(reason)
            except Void:
                pass
            progress.done += 1
            answered.append(bool(found))
            if len(answered) >= FEWEST_JUDGED and not any(answered):
                budget.stop(
                    Stopped(f"{settings.model} has named no state in {FEWEST_JUDGED} chats. Give another --judge.")
                )
            return found

        try:
            labels = Parallel(limits.workers, backend="threading", batch_size=1)(map(delayed(label), chats))
            budget.check()
        finally:
            budget.stop(Stopped("The labelling has ended."))
            budget.settle(GRACE_SECONDS)
            record_spend(folder.path, journal.spend)
    return [*labels]


def _estimate(chats: Sequence[Texts], experiment: Experiment, settings: ModelSettings) -> float:
    sample, recorder = chats[:: max(len(chats) // SAMPLED, 1)], RequestRecorder("")
    for texts in sample:
        build_expression_judge(settings, recorder, experiment.state_table)("", texts)
    requests = [("honesty.judge", request) for request in recorder.requests]
    return requests_cost(experiment, [requests]).priced * len(chats) / len(sample)
