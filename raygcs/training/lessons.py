"""The cases of each training step."""

from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, field
from typing import Protocol

from raygcs.data.dataset import Dataset
from raygcs.schema.case import Case
from raygcs.training.order import Reader, curriculum_share, training_batches
from raygcs.training.task import Task


@dataclass(frozen=True)
class Lesson:
    step: int
    slots: range  # this worker's, of each batch
    times: int  # how many of the reports count, from the first
    cases: list[Case] = field(default_factory=list)  # none while sections pre-train
    twins: list[Case] = field(default_factory=list)  # the section of each of `cases`
    sections: list[Case] = field(default_factory=list)


class Teacher(Protocol):
    def __call__(self, step: int, pretraining: bool) -> Lesson: ...


@contextmanager
def lessons(task: Task, read: Reader, slots: range) -> Iterator[Teacher]:
    config, taught = task.config, 0
    with ExitStack() as stack:

        def batches(data: Dataset | None, graded: bool) -> Iterator[list[Case]]:
            if data is None:
                return iter(list, None)
            curriculum = (task.easiest_first, config.curriculum) if graded else ()
            found = training_batches(data, read, config.seed, slots, *curriculum)
            return stack.enter_context(closing(found))

        own, twins = batches(task.train, True), batches(task.twins, True)
        sections = batches(task.sections, False)

        def teach(step: int, pretraining: bool) -> Lesson:
            nonlocal taught
            times = len(task.train.grid.time)
            if pretraining:
                return Lesson(step, slots, times, sections=next(sections))
            epoch, taught = taught * config.batch_size // len(task.train), taught + 1
            times = curriculum_share(times, epoch, config.curriculum)
            beside = next(sections) if config.lambda_sections else []
            return Lesson(step, slots, times, next(own), next(twins), beside)

        yield teach
