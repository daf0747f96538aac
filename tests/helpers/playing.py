"""Rollouts whose decisions can be compared exactly."""

import torch
from msgspec import structs

from elba_pl.assembly.models import Models
from elba_pl.evaluation.agents import build_agent, build_answerer
from elba_pl.evaluation.world import with_perception
from elba_pl.paper_agent.calibration import with_thresholds
from elba_pl.rollout.engine import Engine
from elba_pl.rollout.rules import Rules
from elba_pl.rollout.source import open_episodes
from elba_pl.teach.instance import StateDiff

SPLIT = "valid_seen"


def roll_out(config, corpus, instances=None):
    """In float64, where a batch's rounding flips no decision."""
    instances = instances or corpus.instances(SPLIT).instances
    models = Models(corpus, config)
    config = with_thresholds(config, corpus, models)
    built = build_agent(config, corpus, models, instances)
    rules = Rules(built.frame_size, config.max_traj_steps, masks=built.sees_masks)
    episodes = open_episodes(corpus, SPLIT, instances, with_perception(rules, config, built))
    answerer = build_answerer(config, corpus, instances)
    engine = Engine(built.agent, answerer, episodes, config.batch_size, built.on_queued)
    networks = torch.nn.ModuleDict(models.networks).double()
    with torch.inference_mode():  # as under Trainer.test
        records = engine.run()
    assert all(parameter.grad is None for parameter in networks.parameters())
    return sorted(records, key=lambda record: record.instance_id)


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
