"""The listening E.T.: a causal transformer over the past, the steps, and the answers heard.

The sequence opens with a token for each utterance and interaction of the past. Each step adds a
token for its frame and the last action, and each answer one more. Any token of a step can choose
that step's action, so a trial of an answer costs one token.

Halfway up, a token guesses which class it needs, and looks for that class in its frame.
It plays a token at a time, with its keys and values kept.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention
from torch.nn.utils.rnn import pad_sequence

from elba_pl.contracts.agent import Move
from elba_pl.contracts.plans import DOOR_ACTIONS, Interaction, past_of
from elba_pl.contracts.timeline import Briefing, Frames
from elba_pl.learning.belief import Belief
from elba_pl.learning.lines import LineEncoder
from elba_pl.paper_agent.actioner.et.network import without_cudnn_attention
from elba_pl.paper_agent.actioner.tape import Tape
from elba_pl.paper_agent.executor import EpisodeState, Executor
from elba_pl.paper_agent.module_configs import ListeningConfig
from elba_pl.teach.actions import ACTIONS, INTERACTIONS, Action
from elba_pl.teach.lexicon import CLASS_INDEX, OBJECT_CLASSES

CELL = 4  # pixels along a side of a cell of the feature map
_KEY_WIDTH = 32
_SPEAKERS = ("Commander", "Driver")
_bent = nn.functional.leaky_relu_  # on a CPU, its gradient takes a tenth of the time of ReLU's

# From a layer's depth, queries, keys and values, each (..., heads, tokens, head width).
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]


class PastEvent(NamedTuple):
    kind: int  # an index into `ACTIONS`, or past them a speaker's
    target: int
    text: str


class Cues(NamedTuple):
    """What the agent knows of a step from its own actions and frames. 0 is none."""

    last_action: int = 0
    last_target: int = 0
    failed: int = 0  # whether the frame stayed the same
    held: int = 0


def opening(briefing: Briefing, count: int) -> list[PastEvent]:
    """Return the Commander's first words that are not a greeting, and the latest events."""
    events = [
        PastEvent(ACTIONS.index(event.action), CLASS_INDEX[event.target], "")
        if isinstance(event, Interaction)
        else PastEvent(len(ACTIONS) + _SPEAKERS.index(event.speaker), 0, event.text)
        for event in past_of(briefing)
        if not (isinstance(event, Interaction) and event.action in DOOR_ACTIONS)
    ]
    orders = (e for e in events if e.kind == len(ACTIONS) and len(e.text.split()) > 1)
    return [next(orders, PastEvent(0, 0, "")), *events[-count:]]


class _Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.norm, self.qkv = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.out = nn.Linear(width, width)
        self.mlp = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def forward(self, tokens: Tensor, attend: Callable[..., Tensor]) -> Tensor:
        parts = self.qkv(self.norm(tokens)).unflatten(-1, (3, self.heads, -1)).movedim(-4, -2)
        tokens = tokens + self.out(attend(*parts.unbind(-4)).transpose(-3, -2).flatten(-2))
        return tokens + self.mlp(tokens)


class _Eyes(nn.Module):
    def __init__(self, config: ListeningConfig) -> None:
        super().__init__()
        channels, side = config.channels, config.frame_size // 16
        # Two convolutions of 2 × 2 with a stride of 2. As products they take half the time.
        self.pixels = nn.Linear(4 * 3, channels // 2)
        self.patches = nn.Linear(4 * (channels // 2), channels)
        self.coarse = nn.Conv2d(channels, channels, 3, 2, 1)
        self.coarser = nn.Conv2d(channels, channels, 3, 2, 1)
        for layer in (self.pixels, self.patches, self.coarse, self.coarser):
            nn.init.kaiming_normal_(layer.weight)
        self.gist = nn.Sequential(
            nn.Linear(channels * side * side, config.width), nn.LayerNorm(config.width)
        )
        self.cells = nn.Linear(channels, _KEY_WIDTH)

    def forward(self, frames: Tensor) -> tuple[Tensor, Tensor]:
        count, side = len(frames), frames.shape[1] // CELL
        quads = frames.reshape(count, side, 2, 2, side, 2, 6).permute(0, 1, 4, 2, 5, 3, 6)
        pixels = quads.reshape(-1, 12).to(self.pixels.weight.dtype).sub_(128).div_(64)
        fine = _bent(self.patches(_bent(self.pixels(pixels)).view(count * side * side, -1)))
        image = fine.view(count, side, side, -1).permute(0, 3, 1, 2)
        coarse = _bent(self.coarser(_bent(self.coarse(image)))).permute(0, 2, 3, 1).flatten(1)
        return self.gist(coarse), self.cells(fine).view(count, side * side, -1)


class ListeningTransformer(nn.Module):
    slopes: Tensor

    def __init__(self, config: ListeningConfig) -> None:
        super().__init__()
        self.config = config
        width, classes = config.width, len(OBJECT_CLASSES)
        self.eyes = _Eyes(config)
        self.ears = LineEncoder(config.word_buckets, max(1, width // 3), width)
        self.heard = nn.Sequential(nn.Linear(width, width), nn.LayerNorm(width))
        self.kinds = nn.Embedding(len(ACTIONS) + len(_SPEAKERS), width)
        self.targets, self.held = nn.Embedding(classes, width), nn.Embedding(classes, width)
        self.failed = nn.Embedding(2, width)
        self.ages = nn.Embedding(config.history_events + 1, width)
        self.blocks = nn.ModuleList(_Block(width, config.heads) for _ in range(config.layers))
        self.seek = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, classes))
        self.keys = nn.Linear(_KEY_WIDTH, classes)  # which class a cell shows
        self.found = nn.Linear((config.frame_size // CELL) ** 2 + _KEY_WIDTH + 3, width)
        self.norm = nn.LayerNorm(width)
        self.action_head = nn.Linear(width, len(ACTIONS))
        self.object_head = nn.Linear(width, classes)
        for table in (self.kinds, self.targets, self.held, self.failed, self.ages, self.ears.words):
            nn.init.normal_(table.weight, std=0.4)
        nn.init.constant_(self.keys.bias, -3)
        # Attention fades with distance at these rates, as in ALiBi, so episodes may be any length.
        self.register_buffer("slopes", torch.logspace(-0.3, -2, config.heads), persistent=False)

    def recall(self, pasts: Sequence[Sequence[PastEvent]]) -> Tensor:
        """Return the tokens of these pasts end to end, (events, width)."""
        events = [event for past in pasts for event in past]
        ages = [0 if not row else len(past) - row for past in pasts for row in range(len(past))]
        numbers = [(e.kind, e.target, age) for e, age in zip(events, ages, strict=True)]
        kinds, targets, age = torch.tensor(numbers, device=self.slopes.device).T
        content = self.targets(targets) + self.ears([event.text for event in events])
        content = nn.functional.dropout1d(content, self.config.dropout, self.training)
        return self.kinds(kinds) + self.ages(age) + content

    def see(self, frames: Tensor, cues: Tensor) -> tuple[Tensor, Tensor]:
        """Return the steps' tokens, (steps, width), and their maps, (steps, cells, key width).

        Args:
            frames: (steps, size, size, 3), uint8.
            cues: (steps, fields of `Cues`).
        """
        gist, cells = self.eyes(frames)
        action, target, failed, held = cues.T
        known = self.kinds(action) + self.targets(target) + self.failed(failed) + self.held(held)
        return gist + known, cells

    def hear(self, lines: Sequence[str]) -> Tensor:
        """Return what a question with its answer adds to its step's token, (lines, width)."""
        return self.heard(self.ears(lines))

    def lower(self, tokens: Tensor, attend: Attend) -> Tensor:
        return self._through(range(self.config.layers // 2), tokens, attend)

    def upper(self, tokens: Tensor, attend: Attend) -> Tensor:
        """Return the hidden states."""
        depths = range(self.config.layers // 2, self.config.layers)
        return self.norm(self._through(depths, tokens, attend))

    def look(self, sought: Tensor, cells: Tensor) -> Tensor:
        """Return what each token of a step finds in its frame, (steps, tokens, width).

        Args:
            sought: `seek`'s logits, (steps, tokens, classes).
            cells: Each step's map, (steps, cells, key width).
        """
        heat = self.heat(sought.softmax(-1), cells)
        shown, peak, focus = heat.sigmoid(), heat.amax(-1, keepdim=True), heat.softmax(-1) @ cells
        sizes = peak / 4, 2 * peak.sigmoid(), shown.sum(-1, keepdim=True).log1p()
        return self.found(torch.cat([2 * shown, focus * peak.sigmoid() / 2, *sizes], -1))

    def heat(self, shares: Tensor, cells: Tensor) -> Tensor:
        """Return the logit, (steps, tokens, cells), that a cell shows a mixture of classes."""
        keys, biases = shares @ self.keys.weight, shares @ self.keys.bias
        return (cells @ keys.mT).mT + biases[..., None]

    def heads(self, hidden: Tensor, sought: Tensor) -> tuple[Tensor, Tensor]:
        """Logits over `ACTIONS` and `OBJECT_CLASSES`. Both heads are linear, as in E.T."""
        return self.action_head(hidden), self.object_head(hidden) + sought

    def fading(self, distances: Tensor) -> Tensor:
        """Return attention's bias, (heads, ...), on the episode's tokens this far back."""
        bias = -self.slopes.view(-1, *[1] * distances.dim()) * distances
        return bias.masked_fill((distances < 0) | (distances >= self.config.window), -torch.inf)

    def _through(self, depths: range, tokens: Tensor, attend: Attend) -> Tensor:
        for depth in depths:
            tokens = self.blocks[depth](tokens, partial(attend, depth))
        return tokens


class _Sight(NamedTuple):
    """The present step, and what its latest token makes of it."""

    token: Tensor
    cells: Tensor
    sought: Tensor
    hidden: Tensor


class ListeningState(NamedTuple):
    memory: Tape  # keys and values, (layers, 2, heads, tokens, head width)
    opening: int  # how many of those tokens are the past's
    sight: _Sight | None = None  # None before the first view


class ListeningActioner:
    def __init__(self, network: ListeningTransformer) -> None:
        self.network = network
        self.config = network.config

    @torch.no_grad()
    @without_cudnn_attention
    def start(self, briefings: Sequence[Briefing]) -> list[ListeningState]:
        pasts = [opening(briefing, self.config.history_events) for briefing in briefings]
        lengths, kept = [len(past) for past in pasts], []

        def attend(depth: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            kept.append(torch.stack((keys, values), 1))
            return scaled_dot_product_attention(queries, keys, values, is_causal=True)

        tokens = pad_sequence(list(self.network.recall(pasts).split(lengths)), batch_first=True)
        self.network.upper(self.network.lower(tokens, attend), attend)
        memories = zip(torch.stack(kept, 1), lengths, strict=True)
        return [
            ListeningState(Tape(memory[..., :length, :]), length) for memory, length in memories
        ]

    @torch.no_grad()
    def advance(
        self, states: Sequence[ListeningState], cues: Sequence[Cues], frames: Sequence[Frames]
    ) -> list[ListeningState]:
        device = self.network.slopes.device
        pixels = torch.from_numpy(np.stack(frames)).to(device)
        tokens, cells = self.network.see(pixels, torch.tensor(cues, device=device))
        return self._extended(states, tokens, tokens, cells)

    @torch.no_grad()
    def try_utterances(
        self, states: Sequence[ListeningState], utterances: Sequence[Sequence[str]]
    ) -> list[ListeningState]:
        rows = [(state.sight.token, state.sight.cells) for state in states if state.sight]
        steps, cells = map(torch.stack, zip(*rows, strict=True))
        heard = self.network.hear([" ".join(texts) for texts in utterances])
        return self._extended(states, steps + heard, steps, cells)

    def belief(self, states: Sequence[ListeningState]) -> Belief:
        rows = [(state.sight.hidden, state.sight.sought) for state in states if state.sight]
        hidden, sought = map(torch.stack, zip(*rows, strict=True))
        return Belief(hidden, sought, self.network.heads)

    @without_cudnn_attention
    def _extended(
        self, states: Sequence[ListeningState], tokens: Tensor, steps: Tensor, cells: Tensor
    ) -> list[ListeningState]:
        """Add a token, (episodes, width), to each state. It belongs to these steps and maps."""
        network = self.network
        tapes, views = zip(*(state.memory.extended() for state in states), strict=True)
        counts = [len(tape) - state.opening for tape, state in zip(tapes, states, strict=True)]
        fading = network.fading(torch.arange(max(counts) - 1, -1, -1, device=tokens.device)[None])
        fading = fading.to(views[0].dtype)[None]
        biases = [
            pad(fading[..., -n:], (s.opening, 0)) for n, s in zip(counts, states, strict=True)
        ]

        def attend(depth: int, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
            added, mixed = torch.stack((keys, values), 1), []
            for view, query, new, bias in zip(views, queries.split(1), added, biases, strict=True):
                memory = view[depth]
                memory[..., -1:, :] = new
                mixed.append(scaled_dot_product_attention(query, memory[:1], memory[1:], bias))
            return torch.cat(mixed)

        lower = network.lower(tokens[:, None], attend)
        sought = network.seek(lower)
        hidden = network.upper(lower + network.look(sought, cells), attend)
        sights = map(_Sight, steps, cells, sought[:, 0], hidden[:, 0])
        return list(map(ListeningState, tapes, (state.opening for state in states), sights))


_UNTAUGHT = (Action.BACKWARD, Action.PAN_LEFT, Action.PAN_RIGHT)  # the expert never takes these
_CHOICES = [(index, action) for index, action in enumerate(ACTIONS) if action not in _UNTAUGHT]


def cues_of(episode: EpisodeState) -> Cues:
    last, held = episode.last_move or Move(Action.STOP), episode.tracker.held
    target = CLASS_INDEX[last.object_class or "None"]
    action = ACTIONS.index(Action(last.action))
    return Cues(action, target, int(episode.failed), CLASS_INDEX[held or "None"])


class ListeningExecutor(Executor):
    """Takes the likeliest move, but shuns those that it has made from the same view.

    The plan reaches this Actioner only as answers, so it may well do something else.
    """

    actioner: ListeningActioner

    def _look(self, episodes: Sequence[EpisodeState]) -> list[object]:
        states, frames = [e.actioner_state for e in episodes], [e.view.frame for e in episodes]
        return [*self.actioner.advance(states, list(map(cues_of, episodes)), frames)]

    def _choose(self, episode: EpisodeState, actions: list[float], objects: list[float]) -> Move:
        target = OBJECT_CLASSES[max(range(1, len(objects)), key=objects.__getitem__)]
        logits = {Move(a, target if a in INTERACTIONS else None): actions[i] for i, a in _CHOICES}
        return max(logits, key=lambda move: logits[move] - episode.penalty(move))
