"""Several processes on one command. Each runs all of it, so a command joins them once, first.

In training, the ranks divide each batch of the one-process run, and their gradients add up to its
gradient. The Evaluator's N-pair loss compares the pairs of all ranks. They share the rounds of
DAgger, the validation rollouts and the ResNet's work. The first alone renders frames, makes the
Evaluator's examples, calibrates and writes. What differs from one process:

- Dropout's draws, and the wrong answers that DAgger mixes in, from a rank's own episodes.
- A pass's last examples are skipped if they are fewer than the ranks.
- On CPUs, E.T.'s batch normalisation sees only its rank's part. On GPUs it is synchronised.
"""

import os
import signal
import threading
import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from datetime import timedelta
from typing import Any, TypeVar

from lightning import Fabric
from lightning.fabric.plugins.environments import (
    LightningEnvironment,
    SLURMEnvironment,
    TorchElasticEnvironment,
)
from lightning.fabric.strategies import DDPStrategy as FabricDDP
from lightning.pytorch.strategies import DDPStrategy
from torch import Tensor, cuda, device, distributed

from elba_pl.learning.precision import default_accelerator
from elba_pl.storage.errors import ElbaError

T = TypeVar("T")

# A rank with a short shard waits for the longest, which in AI2-THOR takes days.
_TIMEOUT = timedelta(days=14)
_PARENT = "ELBA_FIRST_RANK_PID"
_is_sharing = ContextVar("is_sharing", default=False)
_layout = {"devices": 1, "num_nodes": 1}
_joined_device: device | None = None


def join(devices: int | None, nodes: int | None) -> None:
    """Start the other ranks, or meet those that torchrun or srun started."""
    global _joined_device
    if distributed.is_initialized():
        return
    launched = _launched_layout()
    if launched and (devices or launched[0], nodes or launched[1]) != launched:
        raise ElbaError(
            f"The launcher started {launched[0]} processes on each of {launched[1]} nodes, which "
            "is not what --devices and --nodes say. Leave both out."
        )
    devices, nodes = launched or (devices or 1, nodes or 1)
    if nodes > 1 and not launched and "NODE_RANK" not in os.environ:
        raise ElbaError(f"--nodes {nodes} needs a launcher. Start elba with torchrun or srun.")
    if cuda.is_available() and devices > cuda.device_count():
        raise ElbaError(f"--devices is {devices}, and there are {cuda.device_count()} GPUs.")
    if devices * nodes > 1:
        # Lightning starts a node's other ranks as children of its first, with its environment.
        if os.environ.get("LOCAL_RANK", "0") == "0":
            os.environ[_PARENT] = str(os.getpid())
        elif not launched and (parent := os.environ.get(_PARENT)):
            threading.Thread(target=_end_with, args=(int(parent),), daemon=True).start()
        _layout.update(devices=devices, num_nodes=nodes)
        strategy = FabricDDP(timeout=_TIMEOUT, cluster_environment=_environment())
        fabric = Fabric(
            accelerator=default_accelerator(), strategy=strategy, devices=devices, num_nodes=nodes
        )
        fabric.launch()
        _joined_device = fabric.device


def trainer_options(**ddp: Any) -> dict[str, Any]:
    """What puts a Trainer on the ranks that were joined. `ddp` goes to its DDPStrategy."""
    # Left to itself, a Trainer in a job of one task would take SLURM's word for the layout.
    options: dict[str, Any] = {
        "accelerator": default_accelerator(),
        "plugins": [_environment()],
        **_layout,
    }
    if world_size() > 1:
        options |= {"strategy": DDPStrategy(timeout=_TIMEOUT, **ddp)}
    return options | {"use_distributed_sampler": False}  # it pads shards with repeats


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def own_device() -> device:
    """This rank's device, with its index: a bare "cuda" means GPU 0 in every new thread."""
    if default_accelerator() == "cpu":
        return device("cpu")
    return _joined_device or device("cuda", cuda.current_device())


def world_size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def is_first() -> bool:
    return rank() == 0


def barrier() -> None:
    if world_size() > 1:
        distributed.barrier()


def gather(value: T) -> list[T]:
    """Every rank's value, on every rank."""
    values = [value] * world_size()
    if world_size() > 1:
        distributed.all_gather_object(values, value)
    return values


def share(work: Callable[[], T]) -> T:
    """The first rank does the work. All get its result, or its complaint. Calls may nest."""
    if world_size() == 1 or _is_sharing.get():
        return work()
    outcome: list[Any] = [None, None]
    if is_first():
        token = _is_sharing.set(True)
        try:
            outcome[0] = work()
        except (ElbaError, OSError) as error:
            outcome[1] = error
        finally:
            _is_sharing.reset(token)
    distributed.broadcast_object_list(outcome)
    if outcome[1] is not None:
        raise outcome[1]
    return outcome[0]


def _end_with(parent: int) -> None:
    """Or a killed command would leave ranks behind, still writing to its folder."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os.kill(os.getpid(), signal.SIGTERM)


def _launched_layout() -> tuple[int, int] | None:
    """Processes a node and nodes, if a launcher started several."""
    environment = _environment()
    if isinstance(environment, LightningEnvironment):
        return None
    if isinstance(environment, TorchElasticEnvironment):
        nodes = environment.world_size() // int(os.environ["LOCAL_WORLD_SIZE"])
    else:
        nodes = int(os.environ["SLURM_NNODES"])
    return environment.world_size() // nodes, nodes


def _environment() -> LightningEnvironment | SLURMEnvironment | TorchElasticEnvironment:
    if TorchElasticEnvironment.detect():
        return TorchElasticEnvironment()
    # A batch script has SLURM_NTASKS too, but only srun starts that many.
    if int(os.environ.get("SLURM_STEP_NUM_TASKS", 1)) > 1:
        return SLURMEnvironment(auto_requeue=False)
    return LightningEnvironment()


def own_part(items: Sequence[T]) -> list[T]:
    """Every so many, so that the parts of a batch that is sorted by length cost the same."""
    return list(items[rank() :: world_size()])


def joined(part: Sequence[T]) -> list[T]:
    """What `own_part` was given, from each rank's part."""
    parts = gather(list(part))
    return [parts[i % len(parts)][i // len(parts)] for i in range(sum(map(len, parts)))]


def joined_rows(part: Tensor, count: int) -> Tensor:
    """The `count` rows of all ranks, for a loss that every rank then computes in full.

    Each rank's gradient goes to its own rows alone. DDP will average what should be summed, so
    that gradient is multiplied by the number of ranks.
    """
    if (size := world_size()) == 1:
        return part
    placed = part.new_zeros(count, *part.shape[1:])
    placed[rank() :: size] = part
    return summed(placed) + size * (placed - placed.detach())


def summed(value: Tensor) -> Tensor:
    """Over the ranks, without a gradient."""
    total = value.detach().clone()
    if world_size() > 1:
        distributed.all_reduce(total)
    return total
