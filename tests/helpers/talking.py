"""The chat's agent in an invented kitchen, with no server between."""

from kitchen import Kitchen

from elba_pl.apps.chat.responder import Responder
from elba_pl.contracts.goals import (
    Condition,
    Goal,
    GoalBelief,
    GoalPlanner,
)
from elba_pl.contracts.timeline import NO_FRAMES, Briefing
from elba_pl.goal_agent.asking.answers import Understanding
from elba_pl.goal_agent.asking.listener import Listener
from elba_pl.goal_agent.asking.posterior import Posterior
from elba_pl.teach.actions import INTERACTIONS


class SlicesTheTomato(GoalPlanner):
    def beliefs(self, briefings, known=()):
        return [GoalBelief((Goal((Condition("Tomato", "sliced"),)),), (1.0,))]


class Talk(Kitchen):
    """An agent that would slice the tomato, if it were left to its guess."""

    def __init__(self, reader, arrange=None):
        super().__init__(arrange=arrange)
        briefing, planner = Briefing("test", (), (), NO_FRAMES), SlicesTheTomato()
        posterior = Posterior(planner, briefing, planner.beliefs([briefing])[0], 0.05)
        self.follower.pursue(posterior.decision)
        self.listener, self.said = Listener(reader, self.follower, Understanding(posterior)), []
        self.responder = Responder(self.listener, self.follower, self.said.append)

    def tell(self, text, steps=400, asked=None):
        """Return all that it says, from the message until it rests or the steps are over."""
        self.said.clear()
        self.responder.hear(text, asked, lambda readings: self.listener.apply(readings, asked))
        for _ in range(steps):
            if self.responder.review() or (move := self.follower.move()) is None:
                break
            self.take(move)
        return " ".join(self.said)

    def interactions(self):
        worked = ((move.action, target) for move, target, ok, _ in self.log if ok)
        return [
            (action, target.split("|")[0]) for action, target in worked if action in INTERACTIONS
        ]
