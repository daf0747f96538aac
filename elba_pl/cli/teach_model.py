"""ELBA as a model class that TEACh's `teach_inference` can load.

The runner imports this module and then forks, and a child cannot use CUDA once its parent has
looked for it, as importing spaCy does. So the agent is imported only when a model is built.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from elba_pl.cli.parser import CommandLine
from elba_pl.storage.errors import ElbaError
from elba_pl.teach.images import read_frames


class ElbaModel:
    """TEACh's model interface. `model_args` are the agent's flags of `elba serve`."""

    def __init__(self, process_index: int, num_processes: int, model_args: Sequence[str]) -> None:
        from elba_pl.apps.teach_api import ServedAgent

        config = CommandLine("serve", self.__doc__, model_args).read_evaluation("cpu-et")
        if config.weights is None:
            raise ElbaError("ElbaModel has no weights. Add --weights DIR to the runner's flags.")
        self._agent = ServedAgent(config, process_index)
        self._refusal: ElbaError | None = None

    def start_new_edh_instance(
        self,
        edh_instance: Mapping[str, Any],
        edh_history_images: Sequence[Image.Image] | None,
        edh_name: str | None = None,
    ) -> bool:
        """Always true. The runner drops an instance from its metrics if this is falsy or raises,
        so an error waits for the first step, where it counts as a failure."""
        from elba_pl.apps.teach_api import InstanceHistory

        self._refusal = None
        try:
            past = InstanceHistory.of(edh_instance)
            if edh_history_images is None:  # the runner's --use_img_file
                folder = _images_folder(Path(edh_name or ""), past.game_id)
                files = [folder / name for name in past.driver_image_history]
                self._agent.start(past, read_frames(files, self._agent.frame_size))
            else:
                self._agent.start(past, edh_history_images)
        except ElbaError as error:
            self._refusal = error
        return True

    def get_next_action(
        self,
        img: Image.Image,
        edh_instance: Mapping[str, Any],
        prev_action: Mapping[str, Any] | None,
        img_name: str | None = None,
        edh_name: str | None = None,
    ) -> tuple[str, list[float] | None]:
        if self._refusal:
            raise self._refusal
        return self._agent.next_action(img)


def _images_folder(instance_file: Path, game_id: str) -> Path:
    """From `<data>/edh_instances/<split>/<name>` to `<data>/images/<split>/<game>/`."""
    split = instance_file.parent
    return split.parent.parent / "images" / split.name / game_id
