"""A weight bundle: a folder with a JSON config and safetensors for each module.

In a module's folder:

- `config.json` is its `Recipe`, with `format_version`.
- `model.safetensors` has all but the frozen weights from the model hub. It is written last.
- `last.ckpt` is the Lightning checkpoint, which loads with `weights_only=True`. Only resuming
  needs it.
- `thresholds.json`, for the Actioner, has its hash and its thresholds by budget.
- `rounds/` holds DAgger's episodes, about 1.5 GB, until the Actioner is trained.
- `copied-from-reference` marks a copy, which training may replace.
- `tensorboard/` has the curves, samples and settings.
"""

import logging
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator, ScalarEvent
from torch import Tensor, nn

import elba_pl
from elba_pl.contracts.timeline import FrameKind
from elba_pl.corpus.corpus import Corpus
from elba_pl.learning import ranks
from elba_pl.learning.module import LearnedModule
from elba_pl.learning.pretrained import require_finite
from elba_pl.settings.base import DataConfig
from elba_pl.settings.workspace import runs_folder
from elba_pl.sim.twin.backend import TWIN_VERSION
from elba_pl.storage.atomic import discard_drafts, staged, write_bytes
from elba_pl.storage.errors import ElbaError
from elba_pl.storage.formats import read_versioned_as, write_versioned
from elba_pl.storage.hashing import hash_files
from elba_pl.storage.migrations import RETIRED_MODULES
from elba_pl.storage.watched import watch
from elba_pl.training.config import TrainConfig

log = logging.getLogger(__name__)

Module = TypeVar("Module", bound=LearnedModule)

IMPORTED = "imported"  # the `data_kind` of weights that were not trained here
SHIPPED_ROOT = Path(elba_pl.__file__).resolve().parent / "weights"


class Recipe(msgspec.Struct):
    """What a module's weights were, or are being, made from."""

    arguments: dict[str, Any]  # of its LightningModule: config, base model, vocabulary
    data_kind: str
    data_hash: str
    frames: FrameKind
    depends_on: dict[str, str]  # module → hash of its weights
    twin_version: int = 1
    started_from: str | None = None  # the hash of its first weights, unless from scratch
    with_synthetic: bool = False  # `--with-synthetic` added the sample to real games
    presets_version: int = 1
    subclass: str | None = None  # the user's class that trained it. Playing does not need it


@dataclass(frozen=True)
class Bundle:
    root: Path

    @classmethod
    def named(cls, path: Path, names: Sequence[str]) -> "Bundle":
        """Return the bundle that a user names as weights. It must have begun one of `names`."""
        if path.is_file() or (path.suffix == ".ckpt" and not path.is_dir()):
            raise ElbaError(
                f"{path}: weights must be a bundle: a folder with one for each module, as `elba "
                f'train` writes it. To make one from a checkpoint, run elba_pl.save("{path}", '
                '"runs/mine") in Python.'
            )
        if not any(map(cls(path).has_started, (*names, *RETIRED_MODULES))):
            raise ElbaError(
                f"{path}: it holds no trained module. Give a folder that `elba train --out` or "
                "elba_pl.save wrote."
            )
        return cls(path)

    def modules(self) -> list[str]:
        """Return the modules that it has begun, each after those that it was trained on."""
        found = (file.parent.name for file in self.root.glob("*/config.json"))
        names = sorted(name for name in found if name.isidentifier())  # not drafts, or set aside
        return sorted(names, key=lambda name: len(self.recipe(name).depends_on))

    def refuse_unfinished(self, names: Sequence[str]) -> None:
        for name in names:
            if self.has_started(name) and not self.has(name):
                raise ElbaError(
                    f"{self.root / name}: this training is unfinished. To resume it, run `elba "
                    f"train {name} --out {self.root}` with the flags that began it."
                )

    def watch(self) -> None:
        """Note that a command's result rests on these modules, and on the shipped ones."""
        for root in (self.root, SHIPPED_ROOT, SHIPPED_ROOT / "cpu-et"):
            watch(root, "*/*.json", "*/*.safetensors")

    def has(self, name: str) -> bool:
        return self._weights_file(name).exists()

    def has_started(self, name: str) -> bool:
        return self._config_file(name).exists()

    def weights_hash(self, name: str) -> str:
        self._require(name)
        return hash_files([self._weights_file(name)])

    def recipe(self, name: str) -> Recipe:
        return read_versioned_as(self._config_file(name), "weights", Recipe, self.retrain(name))

    def is_imported(self, name: str) -> bool:
        return self.has(name) and self.recipe(name).data_kind == IMPORTED

    def warn_of_other_frames(self, name: str, shown: FrameKind) -> None:
        """Say so if a module is about to see a kind of frame that it was not trained on."""
        recipe = self.recipe(name)
        trained, now = _name(recipe.frames, recipe.twin_version), _name(shown, TWIN_VERSION)
        if trained != now:
            log.warning(
                f"Warning: the {name} in {self.root} was trained on {trained}, and is shown "
                f"{now}. Expect it to do badly."
            )

    def save_recipe(self, name: str, recipe: Recipe) -> None:
        write_versioned(self._config_file(name), "weights", msgspec.to_builtins(recipe))

    def save_weights(self, name: str, network: nn.Module) -> None:
        # Cloned, because safetensors refuses T5's tied tensors.
        tensors = {
            key: t.detach().cpu().contiguous().clone() for key, t in _own_state(network).items()
        }
        # With `save_file`, a full disk would not be an OSError.
        write_bytes(self._weights_file(name), save(tensors))

    def load(self, name: str, kind: type[Module]) -> Module:
        """A trained module, in eval mode."""
        self._require(name)
        recipe = self.recipe(name)
        for other, expected in recipe.depends_on.items():
            if self.weights_hash(other) != expected:
                self.tensors(other)  # if that file is damaged, it is the one to name
                raise ElbaError(
                    f"{self.root}: the {name} was trained on another {other}. {self.retrain(name)}"
                )
        module = kind(**recipe.arguments)
        if not self.fill(name, module.network):
            path = self._weights_file(name)
            raise ElbaError(f"{path}: its tensors do not fit config.json. {self.retrain(name)}")
        return module.eval()

    def tensors(self, name: str) -> dict[str, Tensor]:
        """Read a module's weights, and refuse them if they are damaged."""
        path, remedy = self._weights_file(name), self.retrain(name)
        try:
            tensors = load_file(path)
        except SafetensorError as error:
            raise ElbaError(f"{path}: it is damaged ({error}). {remedy}") from error
        require_finite(path, tensors, remedy)
        return tensors

    def fill(self, name: str, network: nn.Module) -> bool:
        """Load a module's tensors into a network, if they are exactly those that it has."""
        tensors = self.tensors(name)
        shapes = {key: tensor.shape for key, tensor in _own_state(network).items()}
        if fits := shapes == {key: tensor.shape for key, tensor in tensors.items()}:
            network.load_state_dict(network.state_dict() | tensors)
        return fits

    def retrain(self, name: str) -> str:
        if self.root.resolve().is_relative_to(SHIPPED_ROOT):
            return "These weights ship with elba_pl: restore them, or install it again."
        return (
            f"Move {self.root / name} away and run `elba train {name} --out {self.root}` with "
            "the same --data and --preset."
        )

    def _require(self, name: str) -> None:
        self.refuse_unfinished([name])
        if not self.has(name):
            raise ElbaError(
                f"{self.root}: no trained {name}. Run `elba train {name} --out {self.root}`."
            )

    def _config_file(self, name: str) -> Path:
        return self.root / name / "config.json"

    def _weights_file(self, name: str) -> Path:
        return self.root / name / "model.safetensors"


def _name(frames: FrameKind, twin_version: int) -> str:
    return f"frames of twin version {twin_version}" if frames == "twin" else "AI2-THOR's frames"


def _own_state(network: nn.Module) -> dict[str, Tensor]:
    """Everything but frozen parameters, which come from the pretrained base."""
    parameters = network.named_parameters(remove_duplicate=False)
    frozen = {key for key, parameter in parameters if not parameter.requires_grad}
    return {key: tensor for key, tensor in network.state_dict().items() if key not in frozen}


CURVES = "tensorboard"  # the folder of event files, in a module's folder or a run's


def read_curves(bundle: Bundle, name: str) -> dict[str, list[ScalarEvent]]:
    """Return the points of each of a module's curves, by tag; nothing if it has none."""
    if not (folder := bundle.root / name / CURVES).is_dir():
        return {}
    events = EventAccumulator(str(folder), size_guidance={"scalars": 0}).Reload()
    return {tag: events.Scalars(tag) for tag in events.Tags()["scalars"]}


CHECKPOINT, ROUNDS_FOLDER = "last.ckpt", "rounds"
_PRODUCTS = (CHECKPOINT, ROUNDS_FOLDER, "model.safetensors")


@contextmanager
def holding(bundle: Bundle, name: str) -> Iterator[None]:
    """The first rank keeps other commands from a module, after waiting for any that has it."""

    def acquire() -> None:
        lock = _lock(bundle, name)
        try:
            held.enter_context(lock.acquire(timeout=0))
        except Timeout:
            log.info("Waiting for another training in %s to end.", bundle.root)
            held.enter_context(lock)

    with ExitStack() as held:
        ranks.share(acquire)
        yield


def if_free(bundle: Bundle, name: str, work: Callable[[Bundle, str], None]) -> None:
    """Change a module's folder, unless another command is training into it."""
    with suppress(Timeout), _lock(bundle, name).acquire(timeout=0):
        work(bundle, name)


def refuse_strays(bundle: Bundle, name: str) -> None:
    """Without its recipe, nothing says which training a checkpoint or a round is from."""
    folder = bundle.root / name
    if not bundle.has_started(name) and (found := [p for p in _PRODUCTS if (folder / p).exists()]):
        raise ElbaError(
            f"{folder}: it holds {found[0]} but no config.json. Choose another --out, or move that "
            "folder away."
        )


def set_aside(bundle: Bundle, name: str) -> Path:
    """Move a module's folder to a free name beside it, and return that."""
    names = (bundle.root / f"earlier-{name}-{number}" for number in count(1))
    return (bundle.root / name).rename(next(path for path in names if not path.exists()))


def set_aside_unfit(bundle: Bundle, name: str) -> None:
    """Move a module out of the way if one that it was trained on has been replaced."""
    needs = bundle.recipe(name).depends_on if bundle.has_started(name) else {}
    for other, needed in needs.items():
        if bundle.has(other) and bundle.weights_hash(other) != needed:
            moved = set_aside(bundle, name)
            log.info("The %s was trained on another %s. It is now in %s.", name, other, moved)
            return


def tidy(bundle: Bundle, name: str) -> None:
    """Remove what a trained module does not need: its rounds, and killed commands' drafts."""
    folder = bundle.root / name
    shutil.rmtree(folder / ROUNDS_FOLDER, ignore_errors=True)
    for product in (CHECKPOINT, "config.json", "model.safetensors", "thresholds.json"):
        discard_drafts(folder / product)


def _lock(bundle: Bundle, name: str) -> BaseFileLock:
    """An Evaluator shares its Actioner's lock, as neither may change under the other."""
    bundle.root.mkdir(parents=True, exist_ok=True)
    return FileLock(bundle.root / f".{'actioner' if name == 'evaluator' else name}.lock")


SHIPPED = {"cpu": Bundle(SHIPPED_ROOT), "cpu-et": Bundle(SHIPPED_ROOT / "cpu-et")}
_MARK = "copied-from-reference"


def reference_for(agent: TrainConfig | type[TrainConfig]) -> Bundle:
    return SHIPPED[agent.shipped]


def source_of(bundle: Bundle, name: str, agent: TrainConfig | type[TrainConfig]) -> Bundle:
    """Return the bundle to load a module from. One that lacks a portable module borrows ours."""
    is_lacking = name in agent.portable and not bundle.has_started(name)
    return reference_for(agent) if is_lacking else bundle


def default_bundle(corpus: Corpus | None, config: DataConfig, agent: type[TrainConfig]) -> Bundle:
    """Return the preset's shipped weights, or the folder that `elba train` writes by default.

    That folder serves a preset that ships no weights. It also serves once it holds an Actioner, so
    that `elba train` and then `elba eval`, with `--preset cpu-et`, evaluate the training.
    """
    is_shipped = config.preset == agent.shipped
    if corpus is None:
        assert is_shipped, f"{config.preset} ships no weights, so it needs games"
        return reference_for(agent)
    own = Bundle(runs_folder(corpus, config))
    own.watch()
    is_trained = "actioner" in agent.module_names and own.has("actioner")
    return reference_for(agent) if is_shipped and not is_trained else own


def is_reference(bundle: Bundle) -> bool:
    return any(bundle.root.resolve() == each.root.resolve() for each in SHIPPED.values())


def started_from_reference(bundle: Bundle, name: str) -> bool:
    """Return whether a module's training began with shipped weights."""
    start = bundle.recipe(name).started_from
    shipped = (each.weights_hash(name) for each in SHIPPED.values() if each.has(name))
    return start is not None and start in shipped


def is_borrowed(bundle: Bundle, name: str) -> bool:
    return (bundle.root / name / _MARK).exists()


def fits(source: Bundle, name: str, bundle: Bundle) -> bool:
    """Return whether a source's module was trained on no other weights than this bundle's."""
    needs = source.recipe(name).depends_on
    return all(bundle.has(n) and bundle.weights_hash(n) == needed for n, needed in needs.items())


def copy_missing(source: Bundle, bundle: Bundle, names: Sequence[str]) -> None:
    """Copy those of a source's modules that the bundle lacks, if they fit those that it has."""
    for name in filter(source.has, names):
        if_free(bundle, name, partial(_copy_module, source))


def _copy_module(source: Bundle, bundle: Bundle, name: str) -> None:
    """Copy it without permissions, as a package may be read-only, and without its training."""
    if not fits(source, name, bundle) or (bundle.root / name).exists():
        return
    with staged(bundle.root / name) as draft:
        for file in (source.root / name).rglob("*"):
            if file.is_file() and file.name != CHECKPOINT and "tfevents" not in file.name:
                copy = draft / file.relative_to(source.root / name)
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, copy)
        if is_reference(source):
            (draft / _MARK).touch()


def give_back(bundle: Bundle, name: str) -> None:
    """Remove a copied module, and the copies that were trained on it."""
    for other in reversed(bundle.modules()):  # so that no copy outlives one that it depends on
        if is_borrowed(bundle, other) and name in (other, *bundle.recipe(other).depends_on):
            # Renamed first, so that a kill cannot leave half of it in its place.
            shutil.rmtree(hidden := bundle.root / f".discarded.{other}", ignore_errors=True)
            shutil.rmtree((bundle.root / other).rename(hidden))
