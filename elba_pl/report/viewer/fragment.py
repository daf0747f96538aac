"""The episode viewer, as HTML that needs no other file and no network."""

from collections import defaultdict
from collections.abc import Sequence
from importlib.resources import files
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import asdict

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.corpus.corpus import Corpus
from elba_pl.language.questions import KINDS, MISSING, WHAT_NEXT
from elba_pl.report.run import TYPED, Run, check_comparable, name_of, read_run
from elba_pl.report.run_folder import with_numbered_pairs
from elba_pl.report.viewer.film import Album, data_uri
from elba_pl.report.viewer.story import Games, Take, ViewedRun, tell
from elba_pl.storage.hashing import keyed_random
from elba_pl.teach.instance import Instance

Records = Sequence[EpisodeRecord]  # of one instance, from each run

# By each run's success, in the order of telling.
_OUTCOMES: dict[tuple[int, ...], str] = {
    (1,): "succeeded",
    (0,): "failed",
    (0, 1): "only B succeeded",
    (1, 0): "only A succeeded",
    (0, 0): "both failed",
    (1, 1): "both succeeded",
}
_ASKING = _OUTCOMES | {(0, 1): "asking won", (1, 0): "asking lost"}


def outcome_of(records: Records, is_silent_and_asking: bool) -> str:
    return (_ASKING if is_silent_and_asking else _OUTCOMES)[_successes(records)]


def choose(
    instances: Sequence[Records],
    count: int,
    is_silent_and_asking: bool,
    failures_first: bool = False,
) -> tuple[list[str], str]:
    """The ids of up to `count` episodes, and how they were chosen, in words."""

    def rank(records: Records) -> tuple[bool, float]:
        rng = keyed_random(0, records[0].instance_id, "viewer")
        return not any(record.consultations for record in records), rng.random()

    groups: dict[tuple[int, ...], list[Records]] = defaultdict(list)
    for records in sorted(instances, key=rank):
        groups[_successes(records)].append(records)
    keys = sorted(_OUTCOMES, key=lambda key: failures_first and key[-1])
    ordered = [groups[key] for key in keys if key in groups]
    in_turn = (records for records in chain(*zip_longest(*ordered)) if records)
    chosen = [records[0].instance_id for records in in_turn][:count]
    sizes = ", ".join(f"{outcome_of(g[0], is_silent_and_asking)} ({len(g)})" for g in ordered)
    if len(chosen) == len(instances):
        return chosen, "Every episode is shown."
    return chosen, (
        f"{len(chosen)} of {len(instances)} episodes, taken in turn from each outcome: {sizes}. "
        "Within an outcome they are drawn at random, those with a question first. They show the "
        "kinds of episode, not how common each is."
    )


def _successes(records: Records) -> tuple[int, ...]:
    return tuple(record.success for record in records)


_FRAME_SIZE, _QUALITY = 256, 60
_THRESHOLDS = (
    "action_threshold", "object_threshold", "gradient_threshold", "goal_entropy", "goal_gradient",
)  # fmt: skip
_SCRIPTS = ("dom.js", "stage.js", "trace.js", "questions.js", "viewer.js")


def viewer_html(roots: Sequence[Path], data: Path | None, episodes: Sequence[str] | int) -> str:
    """Return `runs_html` of some run folders, which are called by their names."""
    return runs_html(
        [(root.resolve().name, read_run(root)) for root in roots], Games(data), episodes
    )


def runs_html(
    runs: Sequence[tuple[str, Run]],
    games: Games,
    episodes: Sequence[str] | int,
    failures_first: bool = False,
) -> str:
    """Return a fragment for a page's body, of one named run or of a baseline and a run.

    Args:
        episodes: Instance ids, or how many telling ones to choose.
        failures_first: Whether the choice begins with the last run's failures.
    """
    viewed = [ViewedRun.of(run) for _, run in runs]
    corpus = games.of(viewed[0])
    for other in viewed[1:]:
        check_comparable(viewed[:1], [other], across_simulators=True)
        other.check_corpus(corpus)
    is_pair = [_asks(run) for run in viewed] == [False, True] and viewed[0].agent == viewed[1].agent
    if isinstance(episodes, int):
        instances = [[run.by_id[name] for run in viewed] for name in viewed[0].by_id]
        episodes, choice = choose(instances, episodes, is_pair, failures_first)
    else:
        choice = "These episodes were asked for by name."
    shown = viewed[0].instances(corpus, episodes)
    stories = [_story(viewed, corpus, instance, is_pair) for instance in shown]
    about = [*map(_about, viewed, (name for name, _ in runs))]
    return _fragment({"choice": choice, "runs": about, "stories": stories})


def conversations_html(chats: Sequence[tuple[str, Run]], games: Games, most: int | None) -> str:
    """Return a viewer that lists conversations in one world, or only the last `most` of them."""
    viewed = {name: ViewedRun.of(run) for name, run in chats[-(most or 0) :]}
    first = next(iter(viewed.values()))
    corpus, stories = games.of(first), []
    for name, run in viewed.items():
        (instance,) = run.instances(corpus, [*run.by_id])
        stories.append(story := _story([run], corpus, instance, is_pair=False))
        setting = story["setting"]
        setting.episode_id, setting.task = name, run.provenance.get(TYPED, setting.task)
        story["outcome"] = name if setting.goal is None else f"{name}: {story['outcome']}"
    about = [_about(first, "Conversation")]
    choice = f"{len(viewed)} of {len(chats)} conversations are shown."
    return _fragment({"choice": choice, "runs": about, "stories": stories})


def _story(
    viewed: Sequence[ViewedRun], corpus: Corpus, instance: Instance, is_pair: bool
) -> dict[str, Any]:
    album = Album(_FRAME_SIZE)
    story = tell(viewed, corpus, instance, album)
    outcome = outcome_of([run.record(instance.instance_id) for run in viewed], is_pair)
    webps = (album.webp(number, _QUALITY) for number in range(len(album.frames)))
    return {
        "setting": story.setting,
        "takes": [*map(_packed, story.takes)],
        "outcome": outcome if story.setting.goal is not None else "no goal",
        "frames": list(map(data_uri, webps)),
    }


def static_text(name: str) -> str:
    return files(__package__).joinpath("static", name).read_text(encoding="utf-8")


def kinds_script() -> str:
    """Return a script that defines `KINDS`: what a page needs to know of each kind of question."""
    kinds = {
        name: {
            "instructs": kind in (WHAT_NEXT, MISSING),
            "hint": kind.hint,
            "hidesObject": kind.hides_object,
        }
        for name, kind in KINDS.items()
    }
    return f"const KINDS = {_script_json(kinds)};"


def _packed(take: Take) -> dict[str, Any]:
    """With each candidate once, and its number elsewhere: the same rivals recur at every step."""
    consultations, pairs = with_numbered_pairs(take.consultations, score_digits=3)
    return asdict(take) | {"consultations": consultations, "candidates": pairs}


def _asks(run: ViewedRun) -> bool:
    return any(record.consultations or record.confusion_trace for record in run.by_id.values())


def _about(run: ViewedRun, name: str) -> dict[str, Any]:
    settings = run.settings
    answerer = name_of(settings["answerer"]).rpartition(".")[2]
    manner = f"ask: {settings['ask']}; answerer: {answerer}" if _asks(run) else "does not ask"
    thresholds = {
        name.removesuffix("_threshold"): settings[name]
        for name in _THRESHOLDS
        if settings.get(name) is not None and not settings.get("confusion")
    }
    return {
        "name": name,
        "agent": f"{run.agent}; {manner}",
        "world": run.world,
        "thresholds": thresholds,
        "limits": {name: settings.get(name) for name in ("budget", "gap", "wait")},
    }


def _script_json(content: dict[str, Any]) -> str:
    # Without `<`, no text can close its script. The scripts put text into the page only as text.
    return msgspec.json.encode(content).decode().replace("<", "\\u003c")


def _fragment(content: dict[str, Any]) -> str:
    data = _script_json(content)
    script = "\n".join([kinds_script(), *map(static_text, _SCRIPTS)])
    return (
        f'<div class="elba-viewer"><template><style>{static_text("viewer.css")}</style></template>'
        f'<script type="application/json">{data}</script>'
        f'<script>(() => {{"use strict";\n{script}}})();</script>'
        "<noscript>The episode viewer needs JavaScript.</noscript></div>"
    )
