"""Our Actioner: a recurrent stream that follows a plan, trained by DAgger."""

from pathlib import Path

from elba_pl.learning.data import TRAIN_SPLIT
from elba_pl.paper_agent.actioner.config import ActionerConfig
from elba_pl.paper_agent.actioner.stream.data import StreamData
from elba_pl.paper_agent.actioner.stream.executor import StreamExecutor
from elba_pl.paper_agent.actioner.stream.inference import StreamActioner
from elba_pl.paper_agent.actioner.stream.module import StreamModule
from elba_pl.paper_agent.evaluator.config import EvaluatorConfig
from elba_pl.paper_agent.evaluator.gain import ChoiceData, GainModule
from elba_pl.storage.errors import ElbaError
from elba_pl.training.architectures.base import ActionerArchitecture, Job, Sources
from elba_pl.training.dagger.rounds import Rounds
from elba_pl.training.evaluator_data.gains import choices_file


class StreamArchitecture(ActionerArchitecture[StreamModule]):
    title = "the stream Actioner"
    label = "stream"
    module = StreamModule
    executor = StreamExecutor
    unread = ("model",)
    sees_masks = True
    needs_planner = True
    refuses = ()
    thresholds = None
    evaluator_objective = "gain"

    def job(self, config: ActionerConfig, sources: Sources) -> Job:
        if sources.config.frames == "official":
            raise ElbaError(
                "The stream Actioner learns by playing in the twin, not from TEACh's images. "
                "Leave --frames out, or pass --preset cpu-et or paper."
            )
        module = StreamModule(config)
        rounds = Rounds(sources.all_corpora(), module, sources.scratch)
        return Job(module, StreamData(config, rounds.training, rounds.held_out))

    def evaluator_job(
        self, config: EvaluatorConfig, trained: StreamModule, sources: Sources
    ) -> Job:
        actioner, weights = trained.actioner, sources.bundle.weights_hash("actioner")

        def choices(split: str) -> Path:
            count = config.episodes if split == TRAIN_SPLIT else 2 + config.episodes // 8
            return choices_file(sources.corpus, actioner, weights, count, split)

        return Job(GainModule(config, actioner.config.width), ChoiceData(choices, config.schedule))

    def actioner(self, module: StreamModule, recomputes: bool = False) -> StreamActioner:
        return module.actioner  # a recurrent state leaves nothing to compute again
