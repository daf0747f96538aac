"""The QA Evaluator's choices: what each answer would have been worth to the silent Actioner."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import msgspec
import torch
from torch import Tensor, nn
from tqdm import tqdm

from elba_pl.contracts.questions import Place
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import read_answer
from elba_pl.paper_agent.actioner.stream.batch import stream_batch
from elba_pl.paper_agent.actioner.stream.compass import Compass
from elba_pl.paper_agent.actioner.stream.features import ACTION_INDEX, StepFeatures
from elba_pl.paper_agent.actioner.stream.inference import StreamActioner
from elba_pl.paper_agent.actioner.stream.network import StreamNetwork
from elba_pl.paper_agent.actioner.stream.trajectory import (
    LabelledStep,
    Trajectory,
    decompress_views,
)
from elba_pl.paper_agent.evaluator.gain import Choice
from elba_pl.storage.cache import cached_path
from elba_pl.storage.hashing import hash_value
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX
from elba_pl.training.dagger.play import Round
from elba_pl.training.dagger.tasks import TaskSampler

_CHOICES_VERSION = 1  # raise it when the same inputs give other choices
_OPEN = ACTION_INDEX[Action.OPEN]
_HORIZON = 24  # steps over which an answer's worth is summed
_MAX_STEPS = 48


def choices_file(
    corpus: Corpus, actioner: StreamActioner, actioner_hash: str, count: int, split: str
) -> Path:
    """From `count` episodes of a split."""

    def build(draft: Path) -> None:
        tasks = TaskSampler(corpus, split, seed=0).tasks(0, count)
        bar = tqdm(tasks, f"Playing {split}", count, leave=False, unit="episode", disable=None)
        played = Round(actioner, (0.0, 0.5), _MAX_STEPS, "gains", asks=False).play(bar)
        choices = [choice for each in played for choice in _choices(actioner.network, each)]
        draft.write_bytes(msgspec.msgpack.encode(choices))

    key = hash_value(_CHOICES_VERSION, actioner_hash, count, split)
    return cached_path(corpus.cache / f"choices-{key}.msgpack", build)


@torch.no_grad()
def _choices(network: StreamNetwork, trajectory: Trajectory) -> Iterator[Choice]:
    """The later steps stay those that were played. An answer changes state and features."""
    views, device = (
        decompress_views(trajectory.steps, network.config.frame_size),
        network.offsets.device,
    )
    batch = stream_batch([(trajectory, views)])
    frames, labels = batch.views.to(device), batch.labels.to(device)
    steps = network.see(frames, batch.features.to(device))
    tokens = torch.cat([steps, network.hear(batch.lines, batch.line_features)])
    states = network.memory(tokens[batch.tokens])[0][0, batch.readouts[:, 1]]

    def loss(hidden: Tensor, start: int, ahead: Tensor) -> float:
        course = hidden[None]
        if len(ahead) > 1:
            course = torch.cat([course, network.memory(ahead[1:], course)[0]])
        heads = zip(network.heads(course, ahead), labels[start : start + len(ahead)].T, strict=True)
        return sum(nn.functional.cross_entropy(*head, reduction="sum").item() for head in heads)

    for index, step in enumerate(trajectory.steps):
        if len(step.answers) < 2:
            continue
        span = slice(index, index + _HORIZON)
        silent, gains = loss(states[index], index, steps[span]), []
        for question, answer in step.answers:
            heard = network.hear([question.text, answer], [step.features] * 2)
            after, ahead = network.memory(heard, states[index, None])[1][0], steps[span]
            reading = read_answer(question, answer)
            if isinstance(reading, Place):
                features = _features_after(trajectory.steps[span], reading)
                ahead = network.see(frames[span], torch.tensor(features, device=device))
            gains.append(silent - loss(after, index, ahead))
        pairs = [(question.text, answer) for question, answer in step.answers]
        yield Choice(states[index].tolist(), pairs, gains)


def _features_after(steps: Sequence[LabelledStep], place: Place) -> list[StepFeatures]:
    """Return the steps' features, had the first of them been told where an object is."""
    compass, sought, changed = Compass(), place.object, [steps[0].features]
    compass.hear(place)
    for features in (step.features for step in steps[1:]):
        compass.note(ACTIONS[features.last_action], sought, not features.failed)
        is_sought = CLASS_INDEX[sought] == (
            features.next_target if features.verb == _OPEN else features.target
        )
        changed.append(
            compass.annotate(features, sought if is_sought else None)._replace(ahead=features.ahead)
        )
    return changed
