"""DAgger's tasks, its labels, and what the learner hears."""

import pytest
import torch
from tiny import training

from elba_pl.contracts.timeline import briefing_of
from elba_pl.learning import ranks
from elba_pl.oracle.pointer import observe_with_masks
from elba_pl.oracle.reference import needed_plan
from elba_pl.paper_agent.actioner.listening.module import ListeningModule
from elba_pl.paper_agent.dagger import play
from elba_pl.paper_agent.dagger.play import Lesson, Round, TaskSampler, TrainingTask
from elba_pl.paper_agent.dagger.rounds import Rounds
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES
from elba_pl.teach.progress import check_progress
from elba_pl.teach.tasks import edh_task

pytestmark = pytest.mark.slow

SPLIT = "valid_seen"
QUESTIONS = ["What now?"]


def learner(**dagger):
    torch.manual_seed(0)
    return ListeningModule(training("weights", actioner={"dagger": dagger}).actioner).eval()


def own_tasks(corpus, instances, split=SPLIT):
    return [
        TrainingTask(briefing_of(i), corpus.twin_at(split, i), needed_plan(i), False)
        for i in instances
    ]


def share_taught(corpus, split, instances):
    tasks = own_tasks(corpus, instances, split)
    Round(learner().actioner, (1.0,), 300, "test", []).play(tasks)
    goals = (edh_task(each.state_changes.objects) for each in instances)
    met = [
        check_progress(g, each.twin.objects).success for g, each in zip(goals, tasks, strict=True)
    ]
    return sum(met) / len(met)


def test_the_teacher_reaches_the_goals(corpus):
    assert share_taught(corpus, SPLIT, corpus.edh_instances(SPLIT)) >= 0.8


def test_the_teacher_reaches_real_goals(real_corpus):
    instances = real_corpus.edh_instances("divided_val_seen")[:60]
    assert share_taught(real_corpus, "divided_val_seen", instances) >= 0.8


def test_stored_starts_are_not_spoilt_by_playing(corpus):
    instance = corpus.edh_instances(SPLIT)[1]
    before = observe_with_masks(corpus.twin_at(SPLIT, instance), 32)
    assert share_taught(corpus, SPLIT, [instance])
    assert observe_with_masks(corpus.twin_at(SPLIT, instance), 32).view_id == before.view_id


def test_a_demonstration_takes_its_labels_and_ends_on_stop(corpus):
    tasks = own_tasks(corpus, corpus.edh_instances(SPLIT)[:3])
    played = Round(learner().actioner, (1.0,), 300, "test", QUESTIONS).play(tasks)
    for task, (*steps, last) in zip(tasks, (each.steps for each in played), strict=True):
        assert [s.action for s in steps] == [s.cues.last_action for s in (*steps[1:], last)]
        assert ACTIONS[last.action] == Action.STOP
        labels = ((ACTIONS[s.action], OBJECT_CLASSES[s.object]) for s in steps)
        assert set(task.plan) <= {label for label in labels if label[0] in INTERACTIONS}


def test_the_expert_labels_the_states_that_the_learner_reaches(corpus, monkeypatch):
    module, advised, advise = learner(), [], Lesson.advise
    turning = torch.tensor([[9e9 * (action == Action.TURN_RIGHT) for action in ACTIONS]])
    module.network.heads = lambda hidden, sought: (turning, sought)

    def watched(lesson, tracker):
        advise(lesson, tracker)
        advised.append((lesson.task.twin.pose.yaw, lesson.advice.action))

    monkeypatch.setattr(Lesson, "advise", watched)
    tasks = own_tasks(corpus, corpus.edh_instances(SPLIT)[:1])
    (played,) = Round(module.actioner, (0.0,), 4, "test", []).play(tasks)
    assert [ACTIONS[step.cues.last_action] for step in played.steps[1:]] == ["Turn Right"] * 3
    yaws, labels = zip(*advised, strict=True)
    assert len(set(yaws)) == 4 and len(set(labels)) > 1
    assert tuple(ACTIONS[step.action] for step in played.steps) == labels


def test_an_errand_is_told_at_once_and_other_tasks_at_any_rate(corpus):
    tasks = list(TaskSampler(corpus, "train", 0).tasks(0, 40))
    played = Round(learner().actioner, (1.0,), 10, "test", QUESTIONS).play(tasks)
    heard = [[step.heard for step in each.steps] for each in played]
    errands = [pairs for task, pairs in zip(tasks, heard, strict=True) if task.is_errand]
    assert errands and all(pairs[0] and pairs[0][1] for pairs in errands)
    assert {0.0, 1.0} < {sum(map(bool, pairs)) / len(pairs) for pairs in heard}
    questions = (pair[0] for pairs in heard for pair in pairs if pair)
    assert {QUESTIONS[0], "Which direction should I turn to?"} < set(questions)


@pytest.mark.parametrize("spoilt", ["_BLANK", "_WRONG"])
def test_an_answer_may_be_spoilt_but_not_the_one_that_gives_a_subgoal(corpus, monkeypatch, spoilt):
    def answers():
        tasks = (task for task in TaskSampler(corpus, "train", 0).tasks(0, 9) if task.is_errand)
        played = Round(learner().actioner, (1.0,), 4, "test", QUESTIONS).play(tasks)
        return [[step.heard and step.heard[1] for step in each.steps] for each in played]

    monkeypatch.setattr(play, "_BLANK", 0)
    monkeypatch.setattr(play, "_WRONG", 0)
    honest = answers()
    monkeypatch.setattr(play, spoilt, 1)
    assert (found := answers()) != honest and [a[0] for a in found] == [a[0] for a in honest]
    assert any("" in each for each in found) == (spoilt == "_BLANK")


def test_the_silent_rival_hears_nothing_and_runs_no_errands(corpus):
    played = Rounds([corpus], learner(hears=False, max_steps=4), None).training(0)
    assert len(played) == 8 and not any(step.heard for each in played for step in each.steps)
    assert not any(t.is_errand for t in TaskSampler(corpus, "train", 0, False).tasks(0, 12))


def test_three_ranks_play_each_task_of_a_round_once(corpus, monkeypatch):
    module = learner(demonstrations=7, synthetic_share=0.4, max_steps=3)

    def share_of(rank, size):
        monkeypatch.setattr(ranks, "rank", lambda: rank)
        monkeypatch.setattr(ranks, "world_size", lambda: size)
        monkeypatch.setattr(ranks, "gather", lambda value: [value])
        played = Rounds([corpus, corpus], module, None).training(0)
        return [(each.past, [(s.frame, s.action) for s in each.steps]) for each in played]

    parts = [share_of(rank, 3) for rank in range(3)]
    assert [len(part) for part in parts] == [2, 2, 3]
    assert sum(parts, []) == share_of(0, 1)
