"""Plans and questions for the same few validation examples, after each epoch."""

from collections.abc import Sequence
from statistics import fmean

from lightning import Callback, LightningModule, Trainer

from elba_pl.contracts.questioner import Planner
from elba_pl.contracts.timeline import Briefing, Utterance, briefing_of, transcript
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.batches import spread
from elba_pl.learning.data import VAL_SPLIT
from elba_pl.learning.parts import joined, own_part
from elba_pl.learning.rouge import rouge_l
from elba_pl.planner.progress.module import ProgressModule
from elba_pl.planner.progress.planning import ProgressPlanner
from elba_pl.planner.t5.data import plan_examples
from elba_pl.planner.t5.module import PlannerModule
from elba_pl.qa_generator.data import GeneratorData
from elba_pl.qa_generator.module import GeneratorModule
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.callbacks.board import show_table

_SAMPLES = 8
_UTTERANCES = 2  # of a dialogue's end

_Case = tuple[Briefing, str]  # with the human's plan


class PlanSamples(Callback):
    """Also logs the progress Planner's Rouge-L, as its own examples are games, not plans."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, PlannerModule | ProgressModule)
        briefings = map(briefing_of, self.corpus.edh_instances(VAL_SPLIT))
        humans = (example.plan for example in plan_examples(self.corpus, VAL_SPLIT))
        cases = spread(list(zip(briefings, humans, strict=True)), pl_module.schedule.val_examples)
        planner: Planner
        if isinstance(pl_module, ProgressModule):
            planner = ProgressPlanner(pl_module.network, samples=0)
            plans = joined(_plans(planner, own_part(cases)))
            score = fmean(map(rouge_l, plans, (human for _, human in cases)))
            pl_module.log("val/rouge_l", score, prog_bar=True, sync_dist=True)
        else:
            planner = pl_module.network
        if ranks.is_first():
            shown = spread(cases, _SAMPLES)
            rows = [
                (_ending(briefing.dialogue), plan, human)
                for (briefing, human), plan in zip(shown, _plans(planner, shown), strict=True)
            ]
            show_table(trainer, "plans", [("Dialogue", "Planner", "Human"), *rows])


class QuestionSamples(Callback):
    def __init__(self, data: GeneratorData) -> None:
        self.data = data

    def on_validation_epoch_end(self, trainer: Trainer, pl_module: LightningModule) -> None:
        assert isinstance(pl_module, GeneratorModule)
        if ranks.is_first():
            shown = spread(self.data.val_examples, _SAMPLES)
            questions = pl_module.network.complete(pl_module.texts(shown)[0])
            rows = [
                (_ending(example.dialogue), example.answer, question, example.question)
                for example, question in zip(shown, questions, strict=True)
            ]
            show_table(trainer, "questions", [("Dialogue", "Answer", "Generator", "Human"), *rows])


def _plans(planner: Planner, cases: Sequence[_Case]) -> list[str]:
    return [SEPARATOR.join(plan) for plan in planner.plan([briefing for briefing, _ in cases])]


def _ending(dialogue: Sequence[Utterance]) -> str:
    return transcript(dialogue[-_UTTERANCES:])
