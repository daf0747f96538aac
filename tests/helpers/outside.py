"""Parts written as a user would write them, outside the package."""

from elba_pl.contracts.agent import Fault, Move, SilentAgent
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


class MugFetcher:
    def plan(self, briefings):
        return [("pickup mug", "place mug in sink") for _ in briefings]


class Errands:
    def plan(self, briefings):
        return [("pickup pillow", "pickup towel", "pickup pen") for _ in briefings]


class Obedient:
    """Plans what the dialogue's last line says."""

    def plan(self, briefings):
        return [(each.dialogue[-1].text,) for each in briefings]


class EmptyPlanner:
    def plan(self, briefings):
        return [() for _ in briefings]


class Eager:
    def should_ask(self, episode_id, step, is_confused):
        return True

    def should_keep(self, confusion_fell):
        return True


class Shrug:
    def __init__(self, reply="No idea."):
        self.reply = reply

    def answer(self, question, scene):
        return Answer(self.reply, "person")


class Mute:
    def answer(self, question, scene):
        return None


class ScriptedTeachModel:
    """A model class for TEACh's runner. It takes the actions in `model_args`, and then raises."""

    calls = []  # of the latest episode

    def __init__(self, process_index, num_processes, model_args):
        self.script = model_args

    def start_new_edh_instance(self, edh_instance, edh_history_images, edh_name=None):
        self.calls[:] = [(edh_instance, edh_history_images)]
        self.actions = iter(self.script)
        return self.script

    def get_next_action(self, img, edh_instance, prev_action, img_name=None, edh_name=None):
        self.calls.append((prev_action, img_name))
        action = next(self.actions)
        return action, [0.75, 0.25] if action == "Slice" else None


class StoppingTeachModel(ScriptedTeachModel):
    def __init__(self, process_index, num_processes, model_args):
        self.script = ["Stop"]


class Parrot:
    def generate(self, requests):
        return [f"Is it {answer}?" for _, answer in requests]


class MugGrabber(SilentAgent):
    def begin(self, briefings):
        pass

    def act(self, frames):
        return dict.fromkeys(frames, Move("Pickup", "Mug"))


class Surveyor:
    def answer(self, question, scene):
        return Answer(f"There are {len(scene.walkable)} cells to search.", "scene")


class Brittle(SilentAgent):
    """It turns once and stops, but raises while any episode in `breaks_on` is in its batch."""

    breaks_on = ()

    def __init__(self):
        self.names, self.moved = {}, set()

    def begin(self, briefings):
        self.names |= {slot: briefing.episode_id for slot, briefing in briefings.items()}
        self.moved -= briefings.keys()

    def act(self, frames):
        if any(self.names[slot] in self.breaks_on for slot in self.moved & frames.keys()):
            raise ZeroDivisionError("a bug")
        moves = {slot: Move("Stop" if slot in self.moved else "Turn Left") for slot in frames}
        self.moved |= frames.keys()
        return moves


class Stillborn(MugGrabber):
    def act(self, frames):
        return dict.fromkeys(frames, Fault("no weights"))


class Brief:
    """An Evaluator that prefers the shortest question."""

    def scores(self, hidden, rivals):
        assert hidden.ndim == 2 and len(hidden) == len(rivals)
        return [[1 / len(each.question.text) for each in own] for own in rivals]
