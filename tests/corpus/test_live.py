"""The live benchmark: a whole task, from its first instruction alone."""

import pytest

from elba_pl.cli.main import main
from elba_pl.contracts.timeline import briefing_of
from elba_pl.corpus.cutting import opening_length
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.actions import ACTION_IDS, TEXT
from elba_pl.teach.game import DialogueActs, Event

SPLIT = "valid_seen"


def said(agent_id, text, *acts):
    marks = DialogueActs(list(acts)) if acts else None
    return Event(agent_id, ACTION_IDS[TEXT], 0, 1, 1, utterance=text, da_metadata=marks)


def test_the_opening_ends_with_the_first_instruction():
    opening = [said(0, "Hello there!"), said(1, "Which job?"), said(0, "What a mess")]
    assert opening_length([*opening, said(0, "Wash a mug", "", "Instruction"), said(0, "Go")]) == 4
    assert opening_length([*opening, said(0, "Wash a mug")]) == 3  # no acts
    assert opening_length([said(0, "hi", "Instruction"), said(0, "Wash it", "Instruction")]) == 2
    assert opening_length(opening[:2]) == 2


def test_live_is_tfd_with_less_dialogue(corpus):
    whole, live = (corpus.instances(SPLIT, name).instances for name in ("tfd", "live"))
    for full, cut in zip(whole, live, strict=True):
        assert cut.instance_id == f"{full.game_id}.live"
        assert cut.dialog_history == full.dialog_history[:2] != full.dialog_history
        assert cut.driver_actions_future == full.driver_actions_future
        assert briefing_of(cut).is_whole_task and briefing_of(full).is_whole_task
    assert not briefing_of(corpus.edh_instances(SPLIT)[0]).is_whole_task
    with pytest.raises(ElbaError, match="our own"):
        corpus.instances(SPLIT, "live", "official")


@pytest.mark.slow
def test_a_live_run_is_scored_and_labelled(data, tmp_path, capsys):
    flags = f"eval --agent human --benchmark live --split {SPLIT} --limit 2".split()
    assert main([*flags, "--data", str(data), "--out", str(tmp_path)]) == 0
    printed = capsys.readouterr().out
    assert "live (our own benchmark, not TEACh's)" in printed and "| 100.0 [" in printed
