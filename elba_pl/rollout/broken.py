"""Records of episodes that could not be played. They count, and as failures."""

from typing import Any

import msgspec

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.storage.blame import described, writable
from elba_pl.teach.instance import EdhInstance, Instance


def unstarted_record(instance: Instance, reason: str) -> EpisodeRecord:
    """It keeps its weight in every rate, where TEACh's record of zeros drops out of three."""
    numbers = (f for f in msgspec.structs.fields(EpisodeRecord) if f.type in (int, float))
    fields: dict[str, Any] = {field.name: field.type(0) for field in numbers if field.required}
    fields["gt_path_len"] = len(instance.driver_actions_future)
    fields["total_goal_conditions"] = 1  # only a simulator could count those of a whole task
    if isinstance(instance, EdhInstance):
        total = instance.expected_init_goal_conditions_total
        fields["total_goal_conditions"] = total - instance.expected_init_goal_conditions_satisfied
    return EpisodeRecord(
        **fields,
        instance_id=instance.instance_id,
        game_id=instance.game_id,
        init_success=False,
        pred_actions=[],
        ended_by="init_failed",
        error_message=writable(reason),
        consultations=[],
        commander_words=0,
        cause="init_failed",
    )


def crashed_record(instance: Instance, error: Exception) -> EpisodeRecord:
    record = unstarted_record(instance, described(error))
    record.ended_by, record.error, record.init_success = "crashed", 1, True
    record.cause = "crashed"
    return record
