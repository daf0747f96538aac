"""An episode as one picture: some of its frames, each above the action that followed."""

from PIL import Image, ImageDraw

from elba_pl.contracts.records import EpisodeRecord
from elba_pl.learning.batches import spread
from elba_pl.sim.driver import Driver
from elba_pl.sim.twin.backend import Twin

_SIZE, _CAPTION, _GAP = 128, 16, 2  # pixels
_COLUMNS, _MOST_FRAMES = 4, 12


def film_strip(twin: Twin, record: EpisodeRecord) -> Image.Image:
    """Replays the record in `twin`, which stands at the episode's start."""
    driver, shots = Driver(twin), []
    shown = spread(range(len(record.pred_actions)), _MOST_FRAMES - 1)
    for step, (action, point) in enumerate(record.pred_actions):
        if step in shown:
            shots.append((twin.render(_SIZE).frame, f"{step + 1}: {action}"))
        driver.step(action, (point[1], point[0]) if point else None)
    shots.append((twin.render(_SIZE).frame, "End: success" if record.success else "End: failure"))
    width, height, rows = _SIZE + _GAP, _SIZE + _CAPTION, -(-len(shots) // _COLUMNS)
    picture = Image.new("RGB", (_COLUMNS * width, rows * height), "white")
    for index, (frame, caption) in enumerate(shots):
        left, top = index % _COLUMNS * width, index // _COLUMNS * height
        picture.paste(Image.fromarray(frame), (left, top))
        ImageDraw.Draw(picture).text((left + _GAP, top + _SIZE), caption, "black", font_size=12)
    return picture
