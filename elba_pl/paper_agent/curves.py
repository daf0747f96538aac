"""What the paper's modules show after each epoch: silent episodes, plans and questions."""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

from lightning import Trainer

from elba_pl.assembly.built import BuiltAgent
from elba_pl.contracts.questioner import Planner
from elba_pl.contracts.timeline import Briefing, Utterance, briefing_of, transcript
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning.batches import spread
from elba_pl.learning.data import HELD_OUT, Stage
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.ranks import joined, own_part
from elba_pl.learning.rouge import rouge_l
from elba_pl.learning.t5_module import T5Module
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.architectures import ActionerArchitecture, PlannerArchitecture
from elba_pl.paper_agent.config import PaperConfig
from elba_pl.paper_agent.evaluator.curves import play
from elba_pl.paper_agent.generator.module import GeneratorData, GeneratorModule
from elba_pl.paper_agent.planner.t5.module import plan_examples
from elba_pl.rollout.metrics import measure, official_metrics
from elba_pl.rollout.rules import Rules
from elba_pl.teach.subgoals import SEPARATOR
from elba_pl.training.callbacks.board import has_board, show_picture, show_table
from elba_pl.training.callbacks.curves import Curves
from elba_pl.training.callbacks.film import film_strip

_SAMPLES = 8
_UTTERANCES = 2  # of a dialogue's end

_Case = tuple[Briefing, str]  # with the human's plan


class SuccessRateCurves(Curves):
    """Logs SR and GC of the silent agent, and shows its first episode."""

    def __init__(self, corpus: Corpus, architecture: ActionerArchitecture) -> None:
        self.corpus, self.architecture = corpus, architecture

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        config = PaperConfig(split=HELD_OUT[stage], max_traj_steps=module.config.val_max_steps)
        instances = spread(self.corpus.edh_instances(config.split), module.schedule.val_examples)
        actioner: Any = module.actioner
        shown = Rules(actioner.config.frame_size, sees_history=self.architecture.sees_history)
        built = BuiltAgent(self.architecture.executor(actioner, None, config), shown)
        with trainer.precision_plugin.forward_context():
            records = play(self.corpus, config, built, SceneAnswerer(), instances)
        for name, value in measure(official_metrics().to(module.device), records).items():
            module.log(f"{stage}/{name}", value, prog_bar=name == "sr", sync_dist=True)
        if stage == "val" and has_board(trainer):
            start = self.corpus.twin_at(config.split, instances[0])
            show_picture(trainer, "episode", film_strip(start, records[0]))


class PlanSamples(Curves):
    """Shows plans beside the humans', and logs their Rouge-L where the module does not."""

    def __init__(self, corpus: Corpus, architecture: PlannerArchitecture) -> None:
        self.corpus, self.architecture = corpus, architecture

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        briefings = map(briefing_of, self.corpus.edh_instances(HELD_OUT[stage]))
        humans = (example.plan for example in plan_examples(self.corpus, HELD_OUT[stage]))
        cases = spread(list(zip(briefings, humans, strict=True)), module.schedule.val_examples)
        planner = self.architecture.planner(module.network, 0)
        if not isinstance(module, T5Module):
            plans = joined(_plans(planner, own_part(cases)))
            score = fmean(map(rouge_l, plans, (human for _, human in cases)))
            module.log(f"{stage}/rouge_l", score, prog_bar=True, sync_dist=True)
        if stage == "val" and has_board(trainer):
            shown = spread(cases, _SAMPLES)
            rows = [
                (_ending(briefing.dialogue), plan, human)
                for (briefing, human), plan in zip(shown, _plans(planner, shown), strict=True)
            ]
            show_table(trainer, "plans", [("Dialogue", "Planner", "Human"), *rows])


class QuestionSamples(Curves):
    def __init__(self, data: GeneratorData) -> None:
        self.data = data

    def measure(self, trainer: Trainer, module: LearnedModule, stage: Stage) -> None:
        assert isinstance(module, GeneratorModule)
        if stage == "val" and has_board(trainer):
            shown = spread(self.data.val_examples, _SAMPLES)
            questions = module.network.complete(module.texts(shown)[0])
            rows = [
                (_ending(example.dialogue), example.answer, question, example.question)
                for example, question in zip(shown, questions, strict=True)
            ]
            show_table(trainer, "questions", [("Dialogue", "Answer", "Generator", "Human"), *rows])


def _plans(planner: Planner, cases: Sequence[_Case]) -> list[str]:
    return [SEPARATOR.join(plan) for plan in planner.plan([briefing for briefing, _ in cases])]


def _ending(dialogue: Sequence[Utterance]) -> str:
    return transcript(dialogue[-_UTTERANCES:])
