# How each type of object is drawn. A type that is missing is one box, in a colour of its own.
#
# colours: what the type may look like; each room draws one. A name is a palette or a paint.
# like:    draw as this other type does, so that a room's cabinets and drawers match.
# parts:   [form, x from, to, y from, to, z from, to, paint], in shares of the object's box.
#          y is up and z is its front. The paint is `main` if absent; `lamp` glows when it is on.
# long:    the parts' z runs along the longer side.
# Furniture, containers and dishes have no parts here: shapes.py builds them from the room.
paints:
  black: [48, 48, 54]
  blue: [55, 90, 175]
  brass: [200, 165, 70]
  brown: [115, 72, 45]
  clay: [175, 90, 50]
  cream: [235, 222, 190]
  crust: [195, 140, 70]
  glass: [185, 215, 225]
  gray: [125, 128, 135]
  green: [70, 140, 80]
  lamp: [70, 78, 88]
  leaf: [40, 125, 50]
  lime: [135, 200, 75]
  oak: [190, 145, 90]
  orange: [230, 130, 40]
  pink: [230, 140, 170]
  purple: [125, 80, 160]
  red: [205, 40, 35]
  russet: [160, 120, 65]
  sky: [170, 210, 245]
  steel: [180, 186, 195]
  teal: [60, 150, 160]
  walnut: [80, 55, 42]
  white: [242, 242, 238]
  yellow: [230, 200, 60]

palettes:
  appliance: [white, steel, black, red, blue]
  ceramic: [white, white, cream, blue, red, teal, green, yellow]
  fabric: [gray, blue, cream, red, green, brown, purple, white]
  ground: [oak, brown, gray, cream, walnut]
  joinery: [white, oak, brown, walnut, cream, gray]
  metal: [steel, steel, gray, brass]
  plaster: [white, cream, cream, sky, yellow, steel]
  plastic: [red, blue, green, yellow, orange, pink, purple, teal]
  stone: [white, steel, gray, cream, black, oak]
  wood: [oak, brown, walnut, white, black]

types:
  AlarmClock: {colours: [appliance], parts: [[box, 0, 1, 0, 1, 0, .95], [box, .1, .9, .2, .8, .9, 1, lime]]}
  Apple: {colours: [red, red, lime], parts: [[ball, 0, 1, 0, .85, 0, 1], [drum, .44, .56, .8, 1, .44, .56, walnut]]}
  AppleSliced: {like: Apple, parts: [[ball, 0, 1, 0, .9, 0, 1]]}
  ArmChair: {colours: [fabric]}
  BaseballBat: {colours: [oak, steel], long: true, parts: [[disc, 0, 1, 0, 1, 0, 1]]}
  BasketBall: {colours: [orange], parts: [[ball, 0, 1, 0, 1, 0, 1]]}
  Bathtub: {colours: [white, cream]}
  BathtubBasin: {like: Bathtub}
  Bed: {colours: [fabric]}
  Book: {colours: [plastic], parts: [[box, 0, 1, .75, 1, 0, 1], [box, 0, 1, 0, .75, 0, 1, white]]}
  Bottle: {colours: [glass, green], parts: &bottle [[drum, 0, 1, 0, .65, 0, 1], [drum, .3, .7, .65, 1, .3, .7]]}
  Bowl: {colours: [ceramic]}
  Box: {colours: [oak, russet]}
  Bread: {colours: [crust], parts: [[box, .05, .95, 0, .6, .03, .97], [ball, 0, 1, .1, 1, 0, 1]]}
  BreadSliced: {like: Bread, parts: [[box, .05, .95, 0, .6, 0, 1], [disc, 0, 1, .1, 1, 0, 1]]}
  ButterKnife: {colours: [metal], long: true, parts: [[box, 0, 1, 0, 1, 0, 1]]}
  Cabinet: {colours: [joinery]}
  Candle: {colours: [cream, white, red], parts: [[drum, 0, 1, 0, .8, 0, 1], [ball, .3, .7, .8, 1, .3, .7, lamp]]}
  CD: {colours: [steel], parts: [[drum, 0, 1, 0, 1, 0, 1]]}
  CellPhone: {colours: [appliance], parts: [[box, 0, 1, 0, .9, 0, 1], [box, .1, .9, .9, 1, .1, .9, lamp]]}
  Chair: {colours: [wood]}
  Cloth: {colours: [fabric], parts: [[ball, 0, 1, 0, 1, 0, 1], [box, .1, .9, 0, .4, .1, .9]]}
  CoffeeMachine: {colours: [appliance]}
  CoffeeTable: {colours: [wood]}
  CounterTop: {colours: [stone]}
  CreditCard: {colours: [blue, brass, red]}
  Cup: {colours: [glass, glass, ceramic]}
  Desk: {colours: [wood]}
  DeskLamp: {colours: [metal], parts: [[drum, .25, .75, 0, .06, .25, .75], [drum, .45, .55, 0, .6, .45, .55], [drum, .1, .9, .6, 1, .1, .9, cream]]}
  DiningTable: {colours: [wood]}
  DishSponge: {colours: [yellow], parts: [[box, 0, 1, 0, .7, 0, 1], [box, 0, 1, .7, 1, 0, 1, green]]}
  Drawer: {like: Cabinet}
  Dresser: {like: Cabinet}
  Egg: {colours: [cream, white], parts: [[ball, 0, 1, 0, 1, 0, 1]]}
  EggCracked: {colours: [white], parts: [[drum, 0, 1, 0, .5, 0, 1], [ball, .3, .7, 0, 1, .3, .7, yellow]]}
  Faucet: {colours: [metal]}
  Floor: {colours: [ground]}
  FloorLamp: {colours: [metal], parts: [[drum, .2, .8, 0, .02, .2, .8], [drum, .45, .55, 0, .8, .45, .55], [drum, .05, .95, .8, 1, .05, .95, cream]]}
  Fork: {colours: [metal], long: true, parts: [[box, .25, .75, 0, 1, 0, .7], [box, 0, .2, 0, 1, .65, 1], [box, .4, .6, 0, 1, .65, 1], [box, .8, 1, 0, 1, .65, 1]]}
  Fridge: {colours: [white, steel, steel, black, cream]}
  GarbageBag: {colours: [black], parts: [[ball, 0, 1, 0, 1, 0, 1]]}
  GarbageCan: {colours: [black, gray, steel, green]}
  HandTowel: {colours: [fabric]}
  HousePlant: {colours: [leaf], parts: [[drum, .33, .67, 0, .3, .33, .67, clay], [drum, .46, .54, .3, .6, .46, .54], [ball, .2, .8, .4, .95, .2, .8]]}
  Kettle: {colours: [appliance], parts: [[ball, .05, .95, 0, .75, .05, .95], [drum, .1, .9, 0, .35, .1, .9], [box, .44, .56, .7, 1, .25, .75, black]]}
  KeyChain: {colours: [metal]}
  Knife: {colours: [steel], long: true, parts: [[box, 0, 1, 0, 1, .35, 1], [box, 0, 1, 0, 1, 0, .35, black]]}
  Ladle: {colours: [metal, black], long: true, parts: [[box, .35, .65, .3, 1, 0, 1], [ball, 0, 1, 0, .8, .65, 1]]}
  Laptop: {colours: [steel, black, gray], parts: [[box, 0, 1, 0, .1, .25, 1], [box, 0, 1, .1, .8, .2, .25, lamp]]}
  Lettuce: {colours: [lime], parts: [[ball, 0, 1, 0, 1, 0, 1]]}
  LettuceSliced: {like: Lettuce, parts: &slice [[disc, 0, 1, 0, 1, 0, 1]]}
  LightSwitch: {colours: [white]}
  Microwave: {colours: [appliance]}
  Mirror: {colours: [glass]}
  Mug: {colours: [ceramic]}
  Newspaper: {colours: [white], parts: [[box, 0, 1, 0, .9, 0, 1], [box, .1, .9, .9, 1, .15, .4, gray], [box, .1, .5, .9, 1, .55, .85, gray]]}
  Ottoman: {like: ArmChair}
  Painting: {colours: [plastic]}
  Pan: {colours: [black, gray, steel]}
  PaperTowelRoll: {colours: [white], parts: &roll [[drum, 0, 1, 0, .98, 0, 1], [drum, .35, .65, .9, 1, .35, .65, brown]]}
  Pen: {colours: [blue, black]}
  Pencil: {colours: [yellow]}
  PepperShaker: {colours: [walnut, black], parts: &shaker [[drum, .05, .95, 0, .8, .05, .95], [drum, .2, .8, .8, 1, .2, .8, steel]]}
  Pillow: {colours: [fabric], parts: [[ball, 0, 1, 0, 1, 0, 1], [box, .1, .9, .2, .8, .1, .9]]}
  Plate: {colours: [ceramic]}
  Plunger: {colours: [red], parts: &brush [[drum, 0, 1, 0, .2, 0, 1], [drum, .35, .65, .2, 1, .35, .65, oak]]}
  Pot: {colours: [steel, gray, red, black]}
  Potato: {colours: [russet], parts: [[ball, 0, 1, 0, 1, 0, 1]]}
  PotatoSliced: {like: Potato, parts: *slice}
  RemoteControl: {colours: [black, gray], long: true, parts: [[box, 0, 1, 0, .9, 0, 1], [box, .25, .75, .9, 1, .7, .9, red]]}
  Safe: {colours: [black, gray]}
  SaltShaker: {colours: [white], parts: *shaker}
  ScrubBrush: {colours: [white, blue], parts: *brush}
  Shelf: {colours: [wood]}
  ShelvingUnit: {like: Shelf}
  ShowerDoor: {colours: [glass], parts: &pane [[box, 0, 1, 0, .03, 0, 1, steel], [box, 0, 1, .97, 1, 0, 1, steel]]}
  ShowerGlass: {colours: [glass], parts: *pane}
  SideTable: {colours: [wood]}
  Sink: {colours: [steel, steel, white]}
  SinkBasin: {like: Sink}
  SoapBar: {colours: [pink, cream, teal], parts: [[ball, 0, 1, 0, 1, 0, 1], [box, .1, .9, .1, .9, .1, .9]]}
  SoapBottle: {colours: [plastic], parts: [[drum, .1, .9, 0, .7, .1, .9], [drum, .38, .62, .7, 1, .38, .62, white]]}
  Sofa: {like: ArmChair}
  Spatula: {colours: [black, red, oak], long: true, parts: [[box, .3, .7, 0, 1, 0, .7], [box, 0, 1, 0, 1, .65, 1]]}
  Spoon: {colours: [metal], long: true, parts: [[box, .25, .75, 0, 1, 0, .7], [ball, 0, 1, 0, 1, .6, 1]]}
  SprayBottle: {colours: [plastic], parts: [[drum, .1, .9, 0, .7, .1, .9], [box, .2, .8, .7, 1, .1, .9, white]]}
  Statue: {colours: [brass, gray, white], parts: [[box, .1, .9, 0, .15, .1, .9, black], [ball, .1, .9, .1, .8, .1, .9], [ball, .25, .75, .7, 1, .25, .75]]}
  Stool: {like: Chair}
  StoveBurner: {colours: [black]}
  StoveKnob: {colours: [black, gray], parts: [[ball, 0, 1, 0, 1, 0, 1]]}
  TeddyBear: {colours: [brown, oak], parts: [[ball, 0, 1, 0, .7, 0, 1], [ball, .2, .8, .55, 1, .2, .8]]}
  Television: {colours: [black], parts: [[box, 0, 1, .1, 1, .35, .65, lamp], [box, .3, .7, 0, .02, .2, .8], [box, .45, .55, 0, .1, .35, .65]]}
  TissueBox: {colours: [plastic], parts: [[box, 0, 1, 0, .75, 0, 1], [box, .35, .65, .75, 1, .35, .65, white]]}
  Toaster: {colours: [appliance], long: true, parts: [[box, 0, 1, 0, .7, 0, 1], [box, .2, .42, .7, .71, .15, .85, lamp], [box, .58, .8, .7, .71, .15, .85, lamp]]}
  Toilet: {colours: [white]}
  ToiletPaper: {colours: [white], parts: *roll}
  Tomato: {colours: [red], parts: [[ball, 0, 1, 0, 1, 0, 1], [drum, .38, .62, .9, 1, .38, .62, leaf]]}
  TomatoSliced: {like: Tomato, parts: *slice}
  Towel: {like: HandTowel}
  TVStand: {colours: [wood]}
  Vase: {colours: [ceramic], parts: [[ball, 0, 1, 0, .8, 0, 1], [tube, .28, .72, .7, 1, .28, .72]]}
  Wall: {colours: [plaster]}
  Watch: {colours: [metal]}
  WateringCan: {colours: [green, steel], long: true, parts: [[drum, 0, 1, 0, .8, .15, .65], [box, .4, .6, .5, .65, 0, 1]]}
  Window: {colours: [sky]}
  WineBottle: {colours: [leaf, walnut], parts: *bottle}
