rates:
  Close: 0.013
  Close, Cabinet: 0.021
  Close, Drawer: 0.001
  Close, Fridge: 0.012
  Close, Microwave: 0.011
  Look Down: 0.055
  Look Down, from -30: 0.051
  Look Down, from 0: 0.045
  Look Down, from 30: 0.071
  Look Up: 0.024
  Look Up, from 0: 0.009
  Look Up, from 30: 0.013
  Look Up, from 60: 0.072
  Open: 0.045
  Open, Cabinet: 0.056
  Open, Drawer: 0.059
  Open, Fridge: 0.054
  Open, Microwave: 0.004
  Pickup: 0.024
  Pickup, AlarmClock: 0.008
  Pickup, Apple: 0.011
  Pickup, AppleSliced: 0.01
  Pickup, Book: 0.012
  Pickup, Bottle: 0.011
  Pickup, Bowl: 0.001
  Pickup, Box: 0.09
  Pickup, Bread: 0.049
  Pickup, BreadSliced: 0.01
  Pickup, ButterKnife: 0.02
  Pickup, Cloth: 0.024
  Pickup, CreditCard: 0.025
  Pickup, Cup: 0.016
  Pickup, DishSponge: 0.039
  Pickup, Egg: 0.029
  Pickup, Fork: 0.032
  Pickup, Kettle: 0.009
  Pickup, KeyChain: 0.009
  Pickup, Knife: 0.026
  Pickup, Ladle: 0.01
  Pickup, Lettuce: 0.035
  Pickup, LettuceSliced: 0.038
  Pickup, Mug: 0.006
  Pickup, Newspaper: 0.031
  Pickup, Pan: 0.021
  Pickup, PaperTowelRoll: 0.008
  Pickup, PepperShaker: 0.003
  Pickup, Pillow: 0.011
  Pickup, Plate: 0.028
  Pickup, Pot: 0.008
  Pickup, Potato: 0.01
  Pickup, PotatoSliced: 0.058
  Pickup, RemoteControl: 0.007
  Pickup, SaltShaker: 0.015
  Pickup, SoapBottle: 0.004
  Pickup, Spatula: 0.017
  Pickup, Spoon: 0.013
  Pickup, SprayBottle: 0.012
  Pickup, TissueBox: 0.01
  Pickup, Tomato: 0.017
  Pickup, TomatoSliced: 0.039
  Pickup, Vase: 0.031
  Pickup, Watch: 0.08
  Pickup, WineBottle: 0.006
  Place: 0.113
  Place, ArmChair: 0.103
  Place, ArmChair, 0/4 as long: 0.037
  Place, ArmChair, 0/4 as long, load 3: 0.034
  Place, ArmChair, 1/4 as long: 0.146
  Place, ArmChair, 1/4 as long, load 1: 0.248
  Place, BathtubBasin: 0.188
  Place, BathtubBasin, 0/4 as long: 0.204
  Place, Bed: 0.091
  Place, Bed, 0/4 as long: 0.081
  Place, Bed, 0/4 as long, load 3: 0.079
  Place, Bowl: 0.3
  Place, Bowl, 1/4 as long: 0.178
  Place, Bowl, 1/4 as long, load 0: 0.137
  Place, Bowl, 1/4 as long, load 1: 0.143
  Place, Bowl, 2/4 as long: 0.4
  Place, Bowl, 2/4 as long, load 0: 0.438
  Place, Box: 0.13
  Place, Cabinet: 0.201
  Place, Cabinet, 0/4 as long: 0.215
  Place, Cabinet, 0/4 as long, load 1: 0.182
  Place, Cabinet, 1/4 as long: 0.162
  Place, Cabinet, 1/4 as long, load 0: 0.125
  Place, Cabinet, 1/4 as long, load 1: 0.205
  Place, Cabinet, 2/4 as long: 0.264
  Place, Cabinet, 2/4 as long, load 0: 0.269
  Place, Chair: 0.103
  Place, CoffeeMachine: 0.013
  Place, CoffeeMachine, 0/4 as long: 0.02
  Place, CoffeeMachine, 0/4 as long, load 0: 0.026
  Place, CoffeeMachine, 1/4 as long: 0
  Place, CoffeeMachine, 1/4 as long, load 0: 0
  Place, CoffeeTable: 0.055
  Place, CoffeeTable, 0/4 as long: 0.031
  Place, CoffeeTable, 0/4 as long, load 3: 0.035
  Place, CoffeeTable, 1/4 as long: 0.082
  Place, CounterTop: 0.063
  Place, CounterTop, 0/4 as long: 0.055
  Place, CounterTop, 0/4 as long, load 1: 0.04
  Place, CounterTop, 0/4 as long, load 2: 0.053
  Place, CounterTop, 0/4 as long, load 3: 0.056
  Place, CounterTop, 1/4 as long: 0.179
  Place, CounterTop, 1/4 as long, load 0: 0.232
  Place, CounterTop, 1/4 as long, load 1: 0.133
  Place, CounterTop, 1/4 as long, load 2: 0.105
  Place, CounterTop, 1/4 as long, load 3: 0.206
  Place, CounterTop, 2/4 as long: 0.039
  Place, CounterTop, 2/4 as long, load 3: 0.036
  Place, DiningTable: 0.089
  Place, DiningTable, 0/4 as long: 0.051
  Place, DiningTable, 0/4 as long, load 2: 0.042
  Place, DiningTable, 0/4 as long, load 3: 0.051
  Place, DiningTable, 1/4 as long: 0.276
  Place, DiningTable, 1/4 as long, load 3: 0.302
  Place, Drawer: 0.058
  Place, Dresser: 0.093
  Place, Floor: 0.038
  Place, Floor, 0/4 as long: 0.027
  Place, Floor, 0/4 as long, load 2: 0.042
  Place, Floor, 0/4 as long, load 3: 0.059
  Place, Fridge: 0.122
  Place, Fridge, 0/4 as long: 0.047
  Place, Fridge, 0/4 as long, load 3: 0.019
  Place, Fridge, 1/4 as long: 0.201
  Place, Fridge, 1/4 as long, load 3: 0.231
  Place, Microwave: 0.05
  Place, Microwave, 0/4 as long: 0.027
  Place, Microwave, 0/4 as long, load 0: 0
  Place, Microwave, 0/4 as long, load 1: 0.031
  Place, Microwave, 0/4 as long, load 2: 0.055
  Place, Microwave, 1/4 as long: 0.105
  Place, Ottoman: 0.142
  Place, Pan: 0.059
  Place, Pan, 0/4 as long: 0.027
  Place, Pan, 0/4 as long, load 0: 0.012
  Place, Pan, 0/4 as long, load 1: 0.037
  Place, Pan, 1/4 as long: 0.123
  Place, Plate: 0.143
  Place, Plate, 0/4 as long: 0.056
  Place, Plate, 0/4 as long, load 1: 0.05
  Place, Plate, 1/4 as long: 0.082
  Place, Plate, 1/4 as long, load 0: 0.017
  Place, Plate, 1/4 as long, load 1: 0.104
  Place, Plate, 1/4 as long, load 2: 0.087
  Place, Plate, 1/4 as long, load 3: 0.163
  Place, Plate, 2/4 as long: 0.13
  Place, Plate, 2/4 as long, load 0: 0.04
  Place, Plate, 2/4 as long, load 1: 0.144
  Place, Plate, 2/4 as long, load 2: 0.148
  Place, Plate, 2/4 as long, load 3: 0.279
  Place, Plate, 3/4 as long: 0.378
  Place, Plate, 3/4 as long, load 0: 0.363
  Place, Plate, 3/4 as long, load 1: 0.312
  Place, Plate, 3/4 as long, load 2: 0.494
  Place, Pot: 0.091
  Place, Pot, 0/4 as long: 0.158
  Place, Pot, 0/4 as long, load 0: 0.069
  Place, Pot, 0/4 as long, load 1: 0.17
  Place, Pot, 1/4 as long: 0.029
  Place, Pot, 1/4 as long, load 0: 0.007
  Place, Shelf: 0.601
  Place, Shelf, 0/4 as long: 0.698
  Place, SideTable: 0.163
  Place, SideTable, 0/4 as long: 0.153
  Place, SideTable, 1/4 as long: 0.11
  Place, SideTable, 1/4 as long, load 3: 0.118
  Place, Sink: 0.168
  Place, Sink, 0/4 as long: 0.209
  Place, Sink, 0/4 as long, load 0: 0.102
  Place, Sink, 0/4 as long, load 1: 0.137
  Place, Sink, 0/4 as long, load 2: 0.183
  Place, Sink, 0/4 as long, load 3: 0.344
  Place, Sink, 1/4 as long: 0.097
  Place, Sink, 1/4 as long, load 0: 0
  Place, Sink, 1/4 as long, load 1: 0.38
  Place, Sink, 1/4 as long, load 2: 0
  Place, Sink, 1/4 as long, load 3: 0.15
  Place, SinkBasin: 0.26
  Place, SinkBasin, 0/4 as long: 0.197
  Place, SinkBasin, 0/4 as long, load 0: 0.21
  Place, SinkBasin, 0/4 as long, load 1: 0.172
  Place, SinkBasin, 0/4 as long, load 2: 0.214
  Place, SinkBasin, 0/4 as long, load 3: 0.186
  Place, SinkBasin, 1/4 as long: 0.266
  Place, SinkBasin, 1/4 as long, load 0: 0.221
  Place, SinkBasin, 1/4 as long, load 1: 0.189
  Place, SinkBasin, 1/4 as long, load 2: 0.39
  Place, SinkBasin, 1/4 as long, load 3: 0.289
  Place, SinkBasin, 2/4 as long: 0.264
  Place, SinkBasin, 2/4 as long, load 0: 0.201
  Place, SinkBasin, 2/4 as long, load 1: 0.345
  Place, SinkBasin, 2/4 as long, load 2: 0.321
  Place, SinkBasin, 2/4 as long, load 3: 0.276
  Place, SinkBasin, 3/4 as long: 0.61
  Place, SinkBasin, 3/4 as long, load 0: 0.595
  Place, SinkBasin, 3/4 as long, load 1: 0.707
  Place, Sofa: 0.092
  Place, Sofa, 0/4 as long: 0.089
  Place, Sofa, 0/4 as long, load 3: 0.054
  Place, Stool: 0.157
  Place, StoveBurner: 0.401
  Place, StoveBurner, blocked: 0.799
  Place, StoveBurner, clear: 0.121
  Place, TVStand: 0.115
  Place, Toaster: 0.013
  Place, Toaster, 1/4 as long: 0.007
  Place, Toaster, 1/4 as long, load 0: 0.006
  Place, Toaster, 1/4 as long, load 1: 0.007
  Place, Toaster, 2/4 as long: 0.003
  Place, Toaster, 2/4 as long, load 0: 0.001
  Pour: 0.092
  Pour, HousePlant: 0.097
  Pour, Pot: 0.094
  Pour, Sink: 0.037
  Pour, SinkBasin: 0.105
  Slice: 0
  Slice, Apple: 0
  Slice, Bread: 0
  Slice, Lettuce: 0
  Slice, Potato: 0
  Slice, Tomato: 0
  ToggleOff: 0.009
  ToggleOff, CoffeeMachine: 0.001
  ToggleOff, Faucet: 0.015
  ToggleOff, Microwave: 0.001
  ToggleOff, StoveKnob: 0.009
  ToggleOff, Toaster: 0.001
  ToggleOn: 0.008
  ToggleOn, CoffeeMachine: 0.001
  ToggleOn, Faucet: 0.013
  ToggleOn, Microwave: 0.007
  ToggleOn, StoveKnob: 0.008
  ToggleOn, Toaster: 0.001
shares:
  Open:
  - 0.4
  - 0.5
  - 0.1
  Pickup:
  - 0.4
  - 0.4
  - 0.2
  Place:
  - 0.5
  - 0.1
  - 0.4
