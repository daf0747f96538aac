"""Parts written as a user would write them, outside the package."""

from elba_pl.contracts.questions import Answer


class Margin:
    """Confused when the two likeliest actions are close."""

    def __init__(self, threshold=0.5):
        self.threshold = threshold

    def measure(self, belief):
        top = belief.logits()[0].softmax(-1).topk(2).values
        return [{"margin": margin} for margin in (top[:, 0] - top[:, 1]).tolist()]

    def is_high(self, confusion):
        return confusion["margin"] < self.threshold

    def has_fallen(self, before, after):
        return after["margin"] > before["margin"]


class MugPlanner:
    def plan(self, briefings):
        return [("find mug", "place mug in sink") for _ in briefings]


class EmptyPlanner:
    def plan(self, briefings):
        return [() for _ in briefings]


class Shrug:
    def __init__(self, reply="No idea."):
        self.reply = reply

    def answer(self, question, scene):
        return Answer(self.reply, "person")


class Mute:
    def answer(self, question, scene):
        return None
