# Patches of real AI2-THOR frames, as [left, top, right, bottom] on each frame that shows the thing.
# A model chose the boxes and the colour names by looking at the frames, before either rule was run.
# All show one kitchen, FloorPlan1. Thresholds may be tuned on `tuning` only.
frames:
  apple: events/pickup_mug/01.png
  mug: events/pickup_mug/03.png
  knife: events/WashCutleryTask/01.png
  fork: events/WashCutleryTask/03.png
  open: events/place_cooled_in_apple_counter_top/02.png
  far: frames/1c70e34df85e61c8_6282/driver.frame.37.64390802383423.jpeg
  room: frames/1c70e34df85e61c8_6282/driver.frame.48.72356414794922.jpeg
  near: frames/1c70e34df85e61c8_6282/driver.frame.52.0333833694458.jpeg
  sink: frames/1c70e34df85e61c8_6282/driver.frame.59.3416211605072.jpeg
tuning:
  fridge: [white, {mug: [75, 85, 245, 165], room: [180, 125, 240, 260]}]
  tiles: [white, {apple: [10, 150, 42, 215], far: [10, 190, 85, 420], sink: [80, 170, 250, 380]}]
  apple: [red, {apple: [137, 196, 163, 226], open: [137, 196, 163, 226], room: [451, 285, 464, 300]}]
  toaster: [red, {apple: [0, 240, 18, 258], room: [115, 325, 170, 360]}]
  lettuce: [green, {far: [540, 429, 585, 446], sink: [610, 612, 695, 668]}]
  door: [brown, {room: [440, 130, 530, 265]}]
  stool: [black, {room: [850, 505, 898, 540]}]
  pot: [gray, {room: [499, 294, 543, 312]}]
  fridge handle: [gray, {apple: [254, 90, 262, 220]}]
held_out:
  wall cabinet: [white, {apple: [0, 15, 38, 135], far: [75, 10, 180, 150], room: [0, 20, 35, 160]}]
  fridge cabinet: [white, {apple: [55, 10, 260, 42]}]
  sink cabinet: [white, {far: [390, 495, 515, 650], near: [370, 650, 550, 820], sink: [330, 815, 580, 898]}]
  corner cabinet: [white, {far: [190, 720, 260, 860], near: [170, 780, 250, 890]}]
  window frame: [white, {far: [345, 20, 380, 300], near: [305, 150, 360, 400], sink: [285, 200, 345, 400]}]
  mug: [white, {mug: [132, 177, 168, 217]}]
  paper towel: [white, {far: [439, 414, 458, 445], near: [435, 513, 460, 556], sink: [431, 608, 463, 675]}]
  plate: [white, {far: [208, 452, 234, 470], room: [568, 307, 598, 315], near: [78, 600, 125, 635]}]
  dishwasher: [white, {far: [710, 540, 830, 670], room: [70, 560, 170, 660]}]
  sink: [gray, {far: [400, 448, 660, 455], near: [375, 573, 770, 585], sink: [350, 690, 870, 714]}]
  counter: [gray, {far: [10, 560, 170, 700], room: [430, 380, 760, 470], sink: [140, 660, 330, 780]}]
  fork: [gray, {fork: [147, 226, 152, 243]}]
  garbage can: [black, {room: [295, 345, 305, 382]}]
  coffee machine: [blue, {apple: [0, 188, 6, 220], far: [865, 290, 898, 390], room: [0, 285, 45, 400]}]
  soap bottle: [blue, {far: [351, 397, 366, 428], near: [305, 490, 328, 533], sink: [262, 588, 293, 630]}]
  plant: [green, {far: [218, 324, 247, 346], near: [90, 395, 145, 428], sink: [0, 450, 40, 505]}]
  flower pot: [brown, {far: [203, 385, 234, 406], near: [108, 458, 168, 490], sink: [40, 520, 105, 562]}]
  island: [brown, {room: [425, 500, 700, 745]}]
  floor: [brown, {far: [340, 690, 850, 880], room: [280, 400, 385, 700], near: [300, 840, 720, 898]}]
  tomato: [red, {near: [419, 528, 431, 545], sink: [413, 602, 426, 628]}]
  knife: [yellow, {knife: [148, 216, 152, 242], sink: [432, 553, 476, 559]}]
  wall: [yellow, {apple: [272, 50, 298, 290], room: [560, 130, 760, 270], sink: [50, 10, 220, 150]}]
