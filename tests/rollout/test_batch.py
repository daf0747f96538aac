"""`EpisodeBatch`, and the loop that leads an agent from its inquiries to a move."""

import numpy as np

from elba_pl.contracts.agent import Fault, Inquiry, Move
from elba_pl.contracts.observation import Observation
from elba_pl.contracts.questions import Answer
from elba_pl.language.questions import LOCATION
from elba_pl.oracle.answerers.scene import SceneAnswerer
from elba_pl.rollout.engine import EpisodeBatch, decide
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.lexicon import base_type

SPLIT = "valid_seen"


def batch_of(corpus, slots, **rules):
    """The same instance in every slot."""
    instances = corpus.instances(SPLIT).instances[:1] * len(slots)
    episodes = open_episodes(corpus, SPLIT, instances, Rules(32, **rules))
    batch = EpisodeBatch()
    batch.reset(dict(zip(slots, episodes, strict=True)))
    return batch


def test_only_the_slots_that_move_change_and_an_ended_episode_stays_until_removed(corpus):
    batch = batch_of(corpus, (7, 2, 4, 5))
    before = batch.observe()
    assert batch.step({7: Move("Turn Left"), 4: Move("Stop"), 5: Fault("a bug")}) == [4, 5]
    after = batch.observe()
    assert [slot for slot in after if after[slot].view_id != before[slot].view_id] == [7]
    assert [batch.remove(slot).ending for slot in (4, 5)] == ["stop", "error"]
    assert list(batch.observe()) == [7, 2]


def test_masks_come_only_where_they_are_granted(corpus):
    plain, granted = (batch_of(corpus, [0], masks=masks).observe()[0] for masks in (False, True))
    assert plain.masks is None and granted.masks.shape == (32, 32) and granted.masks.any()
    assert plain.frame.shape == (32, 32, 3) and np.array_equal(plain.frame, granted.frame)


def test_a_question_is_counted_in_its_own_episode_and_takes_no_step(corpus):
    batch = batch_of(corpus, (0, 1))
    room = corpus.twin_at(SPLIT, corpus.instances(SPLIT).instances[0])
    present = next(base_type(obj["objectId"]) for obj in room.objects if obj["pickupable"])
    inquiry = Inquiry((LOCATION.question(present), LOCATION.question("Sofa")), preview=False)
    found, missing = batch.answer({1: inquiry}, SceneAnswerer())[1]
    assert found.source == "scene" and missing is None
    ended = batch.step(dict.fromkeys((0, 1), Move("Stop")))
    records = [batch.remove(slot).record([]) for slot in ended]
    assert [(each.questions_consulted, each.traj_len) for each in records] == [(0, 1), (2, 1)]


def test_each_slot_is_answered_until_it_moves():
    class Curious:
        """It asks as many times as its slot's number, and then does as it was last told."""

        def act(self, observations):
            self.left = {slot: slot for slot in observations}
            return self.resume({slot: [Answer("Stop", "scene")] for slot in observations})

        def resume(self, answers):
            inquiry, decisions = Inquiry((LOCATION.question("Mug"),), preview=False), {}
            for slot, (answer,) in answers.items():
                decisions[slot] = inquiry if self.left[slot] else Move(answer.text)
                self.left[slot] -= 1
            return decisions

    rounds, replies = [], iter(["Forward", "Backward"])

    def answer(inquiries):
        rounds.append(list(inquiries))
        return dict.fromkeys(inquiries, (Answer(next(replies), "scene"),))

    observations = dict.fromkeys(range(3), Observation(np.zeros((2, 2, 3), np.uint8)))
    moves = decide(Curious(), observations, answer)
    assert moves == {0: Move("Stop"), 1: Move("Forward"), 2: Move("Backward")}
    assert rounds == [[1, 2], [2]]
