"""The training of a model's weights."""

from functools import cached_property
from typing import Any

from evoemo.errors import log
from evoemo.evaluation.progress import Progress
from evoemo.experiment.overrides import Overrides
from evoemo.experiment.references import references_in
from evoemo.results.document import Document
from evoemo.results.renderers.html import HtmlRenderer
from evoemo.storage.folder import TRAINING
from evoemo.storage.formats import StatusFile
from evoemo.workflows.lifecycle import resume
from evoemo.workflows.train.document import training_document
from evoemo.workflows.train.folder import TrainingFolder
from evoemo.workflows.train.progress import TrainingProgress
from evoemo.workflows.train.reader import TrainingReader
from evoemo.workflows.train.start import TrainingJob
from evoemo.workflows.workflow import Named, Workflow


class TrainingRun(Workflow):
    marker = TRAINING
    progress_type = TrainingProgress

    @cached_property
    def run(self) -> TrainingReader:
        return TrainingReader(self.path, self.ended)

    def resume(self, overrides: Overrides, progress: Progress) -> StatusFile:
        return resume(TrainingJob, TrainingFolder(self.path), overrides, progress)

    def summary(self) -> dict[str, Any]:
        return self.run.summary()

    def document(self) -> Document:
        return training_document(self.run)

    def write_ending(self) -> None:
        super().write_ending()
        log.info("The report is %s.", self.write_report(HtmlRenderer))

    def named(self) -> Named:
        folder = TrainingFolder(self.path)
        return {folder.experiment_file: references_in(folder.experiment())}
