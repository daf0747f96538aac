"""Rollouts whose decisions can be compared exactly."""

import torch
from msgspec import structs

from elba_pl.agents import eval_config
from elba_pl.assembly.models import open_models
from elba_pl.evaluation.agents import build_answerer
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.instance import StateDiff

SPLIT = "valid_seen"


def settings_from(**usual):
    """Return a function that makes configs. What it is given must be read; `usual` need not."""
    return lambda **given: eval_config(given, {"split": SPLIT} | usual)


def roll_out(config, corpus, instances=None):
    """In float64, where a batch's rounding flips no decision."""
    instances = instances or corpus.instances(SPLIT).instances
    models, answerer = open_models(corpus, config), build_answerer(config, corpus, instances)
    built = models.build(config := models.settled(config), instances, answerer)
    episodes = open_episodes(corpus, SPLIT, instances, built.rules(config))
    engine = Engine(built.agent, answerer, episodes, config.batch_size, built.on_queued)
    networks = torch.nn.ModuleDict(models.networks).double()
    with torch.inference_mode():  # as under Trainer.test
        records = engine.run()
    assert all(parameter.grad is None for parameter in networks.parameters())
    return sorted(records, key=lambda record: record.instance_id)


def shipped_reader():
    return open_models(None, eval_config({})).reader()


def consultations(records):
    found = [each for record in records for each in record.consultations]
    assert found
    return found


def decisions(records):
    return [
        (r.instance_id, r.pred_actions, [(c.candidates, c.chosen, c.kept) for c in r.consultations])
        for r in records
    ]


def with_other_futures(instances):
    return [
        structs.replace(
            instance,
            interactions=instance.history + other.interactions[::-1],
            driver_actions_future=other.driver_actions_future[::-1],
            driver_images_future=[],
            future_subgoals=["Slice", "Sofa"],
            final_state_diff=other.final_state_diff,
            state_changes=StateDiff({"Sofa|0|0|0": {"isCooked": True}}),
            expected_init_goal_conditions_total=99,
        )
        for instance, other in zip(instances, instances[3:] + instances[:3], strict=True)
    ]
