import os

import nbformat
import pytest
from jupyter_client import AsyncKernelManager
from jupyter_core.utils import run_sync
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
def kernel(tmp_path_factory):
    """Shared, so that torch is imported, the games invented and the models trained only once."""
    folder, manager = tmp_path_factory.mktemp("notebooks"), AsyncKernelManager()
    environment = os.environ | {"HF_HUB_OFFLINE": "1", "IPYTHONDIR": str(folder / "ipython")}
    environment.pop("MPLBACKEND", None)
    run_sync(manager.start_kernel)(cwd=folder, env=environment)
    yield manager
    run_sync(manager.shutdown_kernel)(now=True)


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.ipynb")), ids=lambda path: path.stem)
def test_a_notebook_is_stored_clean_and_runs_offline(path, data, kernel):
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs or cell.execution_count for cell in cells)
    if path.stem in EXTRAS:
        package, settings = EXTRAS[path.stem]
        pytest.importorskip(package)
        cells[0].source += "\n" + settings.format(data=str(data))
    cells[0].source = "%reset -f\n" + cells[0].source  # no name is left from another notebook
    (client := NotebookClient(notebook, kernel, timeout=600)).execute()
    client.kc.stop_channels()
    outputs = [output for cell in cells for output in cell.outputs]
    pictures, words = EXPECTED[path.stem]
    assert sum("image/png" in output.get("data", {}) for output in outputs) == pictures
    assert words in "".join(output.get("text", "") for output in outputs)
