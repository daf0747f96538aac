"""Examples for the Evaluator of the paper's E.T.: TEACh's own pairs, and templates."""

from collections.abc import Iterator

from tqdm import tqdm

from elba_pl.contracts.questions import open_questions, with_answers
from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.corpus.frames import FrameCache
from elba_pl.corpus.images import open_frames
from elba_pl.language.questions import Phrase, plan_candidates
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.paper_agent.actioner.et.features import seen_through
from elba_pl.paper_agent.actioner.et.inference import ETActioner
from elba_pl.paper_agent.evaluator.data import Choice
from elba_pl.paper_agent.evaluator.moments import Moment, hidden_state, moments
from elba_pl.storage.cache import cached_value
from elba_pl.storage.draws import keyed_random
from elba_pl.storage.hashing import hash_value

_PAIRS_VERSION = 1  # raise it when the same inputs give other pairs
_TEMPLATES_A_MOMENT = 2  # all five would drown TEACh's own pairs


def recorded_choices(
    corpus: Corpus,
    kind: FrameKind,
    actioner: ETActioner,
    actioner_hash: str,
    per_instance: int,
    split: str,
) -> list[Choice]:
    frames = open_frames(corpus, split, actioner.config.frame_size, kind)

    def build() -> list[Choice]:
        seen = seen_through(actioner.network.visual, frames)
        examples = list(_teach_pairs(corpus, split, seen, actioner))
        for moment in moments(corpus, split, seen, actioner, per_instance):
            examples += _oracle_pairs(moment)
        keyed_random(0, split, "pairs").shuffle(examples)  # so that validation batches mix games
        return examples

    ids = [instance.instance_id for instance in corpus.edh_instances(split)]
    key = hash_value(
        _PAIRS_VERSION, actioner_hash, actioner.config, frames.folder.name, per_instance, ids
    )
    return cached_value(corpus.cache / f"pairs-{key}.msgpack", list[Choice], build)


def _teach_pairs(
    corpus: Corpus, split: str, frames: FrameCache, actioner: ETActioner
) -> Iterator[Choice]:
    for each in tqdm(corpus.exchanges(split), "Reading questions", leave=False, disable=None):
        hidden = hidden_state(actioner, frames, each.game_id, each.dialogue, each.actions)
        yield Choice.of(hidden, [(each.question, each.answer)], [])


def _oracle_pairs(moment: Moment) -> list[Choice]:
    subgoals = [Phrase(goal.text, goal.target) for goal in moment.upcoming]
    candidates = plan_candidates([moment.upcoming[0].target], subgoals)
    candidates.sort(key=lambda each: each.answer is None)  # the draw below depends on the order
    answers = [SceneAnswerer().answer(each, moment.scene) for each in open_questions(candidates)]
    pairs = [
        (c.question.text, c.answer.text) for c in with_answers(candidates, answers) if c.answer
    ]
    rng = keyed_random(0, moment.instance.instance_id, moment.step, "templates")
    drawn = rng.sample(pairs, min(_TEMPLATES_A_MOMENT, len(pairs)))
    return [Choice.of(moment.hidden, [pair], []) for pair in drawn]
