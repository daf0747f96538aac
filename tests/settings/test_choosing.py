"""Only the preset or the bundle chooses the agent, and only its table knows which it is."""

import ast
import re

import pytest
from paths import CHECKOUT

from elba_pl.agents import AGENTS, eval_config, train_config
from elba_pl.cli.main import main
from elba_pl.storage.errors import ElbaError
from elba_pl.training.training import train


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--answerer goal --budget 3 --keep fell", "--keep is a setting of the paper's.* cpu-et"),
        ("--top-k 2", "--top-k is a setting of the paper's agent.*--preset cpu-et"),
        ("--gradient-threshold 0.5", "--gradient-threshold is a setting of the paper's.* cpu-et"),
        ("--subgoal-steps 1", "--subgoal-steps is a setting of the paper's agent.* cpu-et"),
        ("--drop-rate 0.9", "--drop-rate is read only with --perception noisy"),
        ("--choice script", "--choice is read only with an --answerer that knows the goal"),
        ("--preset cpu-et --choice script", "--choice script is the goal agent's.*--preset cpu"),
        (
            "--preset cpu-et --memory false",
            "--memory is a setting of the goal agent.*--preset cpu,",
        ),
        ("--preset cpu-et --ask never --planner recorded", "--planner is read only with an --ask"),
        ("--agent stop --weights mine", "--weights is a setting of --agent elba alone"),
        ("--agent stop --top-k 2", "paper's agent, and --agent names another.*--preset cpu-et"),
        ("--agent stop --ask fixed", "--ask is read only with --agent elba"),
        ("--ask never --follow plans", "--follow"),
    ],
)
def test_a_flag_that_would_not_be_read_is_refused_with_a_remedy(flags, message, capsys):
    assert main(["eval", *flags.split()]) == 2
    assert re.search(message, capsys.readouterr().err)


def test_a_bundle_chooses_its_agent_and_a_preset_may_not_contradict_it(weights, goal_weights):
    for bundle, kind, other in ((weights, "paper", "cpu"), (goal_weights, "goal", "cpu-et")):
        assert eval_config({"weights": bundle}).kind == kind
        assert train_config({"out": bundle}).evaluation.kind == kind
        with pytest.raises(ElbaError, match="Leave --preset out"):
            eval_config({"weights": bundle, "preset": other})


def test_a_module_chooses_its_agent():
    assert [train_config({}, module=name).preset for name in ("evaluator", "belief")] == [
        *("cpu-et", "cpu")
    ]
    with pytest.raises(ElbaError, match="module of the paper's agent.*--preset cpu-et"):
        train_config({"preset": "cpu"}, module="actioner")
    with pytest.raises(ElbaError, match="add --evaluator.objective pairs"):
        deaf = train_config({"preset": "cpu-et", "actioner": {"architecture": "et"}})
        train(deaf, deaf.modules)
    with pytest.raises(ElbaError, match="--actioner.model is read only with .*architecture et"):
        train_config({"actioner": {"model": {"width": 8}}}, module="actioner")


def test_another_agent_is_not_shown_the_run_in_its_folder(data, weights, tmp_path, capsys):
    command = ["eval", f"--data={data}", f"--out={tmp_path}", "--ask=never", "--limit=1"]
    assert main([*command, "--max-traj-steps=1", f"--weights={weights}"]) == 0
    assert main([*command, "--max-traj-steps=1"]) == 2
    assert "differs in agent_kind" in capsys.readouterr().err


NAMES = {name for a in AGENTS for name in (a.training.evaluation.kind, *a.presets)}
CLASSES = {
    name.rpartition(":")[2]
    for each in (agent.training for agent in AGENTS)
    for name in (each.__name__, each.evaluation.__name__, each.evaluation.models, each.recipes)
}


def questions_of_identity(source):
    """Yield each test of an agent's class, and each comparison with its kind or its preset.

    A question about what an agent can do, such as whether it has a pointer, is not one of these.
    """
    for node in ast.walk(ast.parse(source)):
        is_class_test = isinstance(node, ast.Call) and ast.unparse(node.func).startswith("is")
        if is_class_test or isinstance(node, ast.Compare):
            sides = node.args[1:] if is_class_test else node.comparators
            names = {word for side in sides for word in re.findall(r"\w+", ast.unparse(side))}
            texts = {each.value for each in ast.walk(node) if isinstance(each, ast.Constant)}
            if names & CLASSES or (texts & NAMES and re.search("kind|preset", ast.unparse(node))):
                yield ast.unparse(node)


def test_nothing_outside_the_agents_and_their_table_asks_which_it_is():
    package, own = CHECKOUT / "elba_pl", {"paper_agent", "goal_agent", "agents.py"}
    found = {
        (str(name), question)
        for path in package.rglob("*.py")
        if (name := path.relative_to(package)).parts[0] not in own
        for question in questions_of_identity(path.read_text("utf-8"))
    }
    assert found == {
        ("storage/migrations.py", "kind == 'goal'"),  # of a stored run
        # The literal recipe's detector and its training time, which `cpu-et` does not share.
        ("settings/evaluation.py", "config.preset == 'paper'"),
        ("training/training.py", "config.preset == 'paper'"),
    }
