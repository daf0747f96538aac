import nbformat
import pytest
from nbclient import NotebookClient
from paths import CHECKOUT

pytestmark = pytest.mark.slow

FOLDER = CHECKOUT / "notebooks"
# How many pictures each draws, and something that it says.
EXPECTED = {
    "1_data_and_twin": (3, "Success: True"),
    "2_a_confused_step": (2, "Entropy of the action"),
    "3_your_own_parts": (1, "margin < 0.0:   0.0% for 0.0 questions"),
    "4_learning_to_ask": (1, "learned - always:"),
}
# For each that needs an extra: its package, and smaller settings to follow its first cell's.
EXTRAS = {"4_learning_to_ask": ("stable_baselines3", "DATA, STEPS, INSTANCES = {data!r}, 24, 2")}


@pytest.fixture(scope="module")
def workplace(tmp_path_factory):
    """Shared, so that the games are invented and the models trained only once."""
    return tmp_path_factory.mktemp("notebooks")


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_runs_offline(path, data, workplace, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("IPYTHONDIR", str(workplace / "ipython"))
    monkeypatch.delenv("MPLBACKEND", raising=False)
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    if path.stem in EXTRAS:
        package, settings = EXTRAS[path.stem]
        pytest.importorskip(package)
        cells[0].source += "\n" + settings.format(data=str(data))
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": workplace}}).execute()
    outputs = [output for cell in cells for output in cell.outputs]
    pictures, words = EXPECTED[path.stem]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == pictures
    assert words in "".join(output.get("text", "") for output in outputs)
