"""The network that predicts a question's gain in success, and its LightningModule."""

from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from elba_pl.goal_agent.evaluator.config import GoalEvaluatorConfig
from elba_pl.learning.module import Figures, LearnedModule, as_config

FEATURES = 26  # of a candidate. The first is the gain that is computed from the belief.


class Trials(NamedTuple):
    """Candidates that were put to the Commander, several at each moment."""

    features: Tensor  # (moments, candidates, FEATURES)
    gains: Tensor  # (moments, candidates): in the chance of meeting the true goal


class GainNetwork(nn.Module):
    """Corrects the computed gain, which takes the belief at its word. It starts as that gain."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.hidden = nn.Sequential(
            nn.Linear(FEATURES, width), nn.GELU(), nn.Linear(width, width), nn.GELU()
        )
        self.correction = nn.Linear(width, 1)
        for parameter in self.correction.parameters():
            nn.init.zeros_(parameter)

    def forward(self, features: Tensor) -> Tensor:
        """From (..., FEATURES) to (...)."""
        gains: Tensor = features[..., 0] + self.correction(self.hidden(features))[..., 0]
        return gains

    def gains(self, features: NDArray[np.float32]) -> NDArray[np.float32]:
        """Return the gain of each of one moment's candidates."""
        weight = self.correction.weight
        with torch.no_grad(), torch.autocast(weight.device.type, enabled=False):
            return np.asarray(self(torch.from_numpy(features).to(weight)).float().cpu())


class GoalEvaluatorModule(LearnedModule):
    network: GainNetwork

    def __init__(self, config: GoalEvaluatorConfig | dict[str, Any]) -> None:
        config = as_config(config, GoalEvaluatorConfig)
        super().__init__(config.schedule, config=config)
        self.network = GainNetwork(config.width)

    def loss(self, batch: Trials) -> Tensor:
        error = nn.functional.mse_loss(self.network(batch.features), batch.gains)
        return self.weighted(error, len(batch.gains))

    def measure(self, batch: Trials) -> Figures:
        picked = batch.gains.gather(1, self.network(batch.features).argmax(1, keepdim=True))
        means = {
            "loss": self.loss(batch),
            "success_gain": picked.mean(),
            "random_success_gain": batch.gains.mean(),
        }
        return {name: (mean, len(picked)) for name, mean in means.items()}
