"""The twin for your own agents: a plain simulator, and Gymnasium environments."""

import gymnasium

from elba_pl.contracts.ask_context import ASK_ACTIONS, ASK_FEATURES
from elba_pl.env.simulator import Simulator
from elba_pl.env.twin_env import ASK, TwinEnv
from elba_pl.teach.actions import ACTIONS, Action
from elba_pl.teach.lexicon import OBJECT_CLASSES

__all__ = [
    "ACTIONS",
    "ASK",
    "ASK_ACTIONS",
    "ASK_FEATURES",
    "OBJECT_CLASSES",
    "Action",
    "Simulator",
    "TwinEnv",
]

gymnasium.register("ELBA/Twin-v0", entry_point="elba_pl.twin:TwinEnv")
gymnasium.register("ELBA/Text-v0", entry_point="elba_pl.env.text_env:TextEnv")
gymnasium.register("ELBA/Ask-v0", entry_point="elba_pl.env.ask_env:AskEnv")
