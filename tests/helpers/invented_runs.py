"""Episode records and run folders with chosen outcomes, for the statistics and the report."""

import msgspec
from msgspec.structs import replace

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.report.run_folder import RunFolder
from elba_pl.teach.progress import Score

_COUNTS = """predicted_stop num_api_fails final_conditions_total final_conditions_open
questions_consulted questions_kept answers_previewed""".split()
BLANK = dict.fromkeys([*Score.__struct_fields__, *_COUNTS], 0) | {
    "pred_actions": [],
    "ended_by": "stop",
    "consultations": [],
}
MANIFEST = {
    "settings": {"split": "valid_seen", "benchmark": "edh", "agent": "elba"},
    "agent_kind": "paper",
    "code_hash": "c",
    "data_kind": "synthetic",
    "left_out": {},
    "data_hash": "d",
    "atlas_hash": "a",
    "twin_version": 2,
    "cut_version": 2,
    "instance_source": "cut",
    "instances_hash": "i",
    "ground_truth": [],
    "weights": {},
    "weights_origin": None,
}


_BLANK_RECORD = EpisodeRecord(**BLANK, game_id="", instance_id="")


def records(**games):
    return [
        replace(_BLANK_RECORD, game_id=g, instance_id=f"{g}.edh{i}", success=int(won))
        for g, results in games.items()
        for i, won in enumerate(results)
    ]


def write_run(root, episodes, **manifest):
    run = RunFolder(root)
    root.mkdir(parents=True)
    manifest["settings"] = MANIFEST["settings"] | manifest.get("settings", {})
    run.claim(MANIFEST | manifest)
    for record in episodes:
        run.append(record)
    stats = {record.instance_id: msgspec.to_builtins(record) for record in episodes}
    run.write_metrics({"traj_stats": stats, "provenance": MANIFEST | manifest})
    return str(root)
