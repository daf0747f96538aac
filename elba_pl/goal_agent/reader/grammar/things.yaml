# Objects and places. Where a rule takes %, that is the class, or a rule that draws one.
small: |
  3* <food>
  4* <dish>
  6* (AlarmClock|BaseballBat|BasketBall|Book|Box|CD|Candle|CellPhone|Cloth|CreditCard|DishSponge|HandTowel|KeyChain|Laptop|Newspaper|Pen|Pencil|PepperShaker|Pillow|RemoteControl|SaltShaker|SoapBar|SoapBottle|SprayBottle|Statue|TeddyBear|TennisRacket|TissueBox|ToiletPaper|Towel|Vase|Watch|WateringCan|WineBottle)
  (AluminumFoil|Boots|Bottle|Dumbbell|GarbageBag|PaperTowelRoll|Plunger|ScrubBrush|TableTopDecor|Knife|ButterKnife|Egg)
food: (Apple|Bread|Lettuce|Potato|Tomato|Bread|Potato|Tomato|Egg)
cuttable: (Apple|Bread/bread|Lettuce/lettuce|Potato|Tomato)
dish: (Bowl|Cup|Mug|Plate|Pot|Pan|Bowl|Cup|Mug|Plate|Pot|Fork|Spoon|Knife|ButterKnife|Ladle|Spatula|Kettle)
vessel: (Bowl|Cup|Mug|Pot|Kettle|Bottle|WateringCan|WineBottle|Mug|Cup|Pan)
washable: (<dish>|<dish>|<dish>|Cloth|<small>)
switch: (Faucet|Faucet|Microwave|Toaster|CoffeeMachine|StoveKnob|StoveKnob|StoveKnob/stove|StoveKnob/burner|<light>)
device: (Faucet|Microwave|Toaster|CoffeeMachine|StoveKnob|StoveBurner|DeskLamp|FloorLamp|LightSwitch|Television|ShowerHead)
light: (DeskLamp|FloorLamp|LightSwitch|Television|Laptop|CellPhone|ShowerHead|Candle|Desktop|StoveKnob/hob)
door: (Cabinet|Drawer|Fridge|Microwave|Cabinet|Drawer|Fridge|Microwave|(Safe|Box|Laptop|Book|Blinds|Toilet|ShowerDoor|ShowerCurtain|Kettle|Curtains|Window|LaundryHamper))
holder: |
  3* (CounterTop|Sink|Plate|Bowl|DiningTable|Fridge|Cabinet|Drawer|Microwave|StoveBurner|Pot|Toaster|CoffeeMachine)
  3* (ArmChair|Bathtub|Bed|Box|Chair|CoffeeTable|Desk|Dresser|GarbageCan|Ottoman|Shelf|SideTable|Sofa|Toilet|Pan|Cup|Mug)
  (Cart|DogBed|Floor|Footstool|HandTowelHolder|LaundryHamper|Safe|ShelvingUnit|Stool|TVStand|ToiletPaperHanger|TowelHolder)
anything: (<small>|<small>|<small>|<holder>|<holder>|<device>|<door>|(HousePlant|Mirror|Painting|Poster|Window|VacuumCleaner|ShowerGlass))
group: |
  (Cookware|Dishware|Drinkware|Silverware|Tableware|Food|Fruit|SportsEquipment|MediaEntertainment|RoomDecor)
  $plural (Condiments|Electronics|KitchenUtensils|Vegetables|WritingUtensils|SmallHandheldObjects|CleaningProducts|HygieneProducts|Fruit|Appliances)

adjective: (red|blue|green|white|black|brown|yellow|grey|gold|silver|pink|big|large|small|little|tall|round|old|new|nearest|closest|same|wooden|metal|plastic|first|last|remaining|spare|nice|~|left|right|dirty|dirty|upper|lower|top|bottom|farthest|smallest)
the: (the|the|the|the|the|the|the|the|a|a|an|that|this|my|your|our|some|) (||||||<adjective>)
few: (#two|#two|#two|#two|#2|#2|#three|#three|#3|#four|(#4|#five|#5|#six|#seven|#eight|#ten|#12|#6))
several: |
  6* <few> (||||more|of the|of the|of those|of my|<adjective>)
  (the|those|these|exactly|just|at least|only) <few>
  #both [of] [the]
  a (#couple|#pair) (of|of|of the|)
every: (#all|#all the|#all the|#all of the|#all (my|those|these|of my|of those)|(#each|#every one|#each one|#every last one) of the)
it: (it|it|it|it|it|it|them|them|that|this|that one|that thing)
them: (it|it|it|it|them|that)

# One or more goals.
goal: |
  20* <the> $goal % (||||||||<which>)
  3* <several> $goal $plural %
  (<the> <material> $goal %|<few> <material> $goal $plural %)
  2* <every> $goal $plural % (|||||in the room|in here|you can find)
  (#every|#each|#every single|#every last) $goal %
  (#one|#one|#1|a #single|just #one|#one more) $goal %
  (#one of the $goal $plural %|(the|my|those|these|some|the) #-several $goal $plural %)
  (the other|the other|another|a different|the second) $goal % other=yes
  4* <it>
  ((the other one|another one|a different one|the other) other=yes|(#both|#all|<few>|#one) (of them|of those)|them (#all|#both))
  2* (<the> $goal % (and|and|and also|as well as|plus|along with)|the $goal % , the $goal % [,] and) <the> $goal %
  2* ((<every>|<every>|the #-all|#every piece of) $goal <group> (|||items)|<several> $goal $plural % and <the> $goal %)
# A name that only describes the next one.
material: (Cup/glass|Cup/glass|Newspaper/paper|Faucet/water|Mug/coffee|DiningTable/table|Bathtub/bath|Desk/desk|Fruit/fruit|Food/food|Laptop/computer|SoapBar/soap|kitchen|bathroom)
which: |
  2* (from|from|off|off of|out of|from inside) the <holder>
  (thats|that is|which is|you see|sitting|lying) <on> the <holder>
  (youre holding|you are holding|you have|you picked up|you just took|in your hand|you are carrying|over there|there|here|on your left|to your right|behind you|in front of you)
  ((on|on|to|at) the (left|right|far left|far right)|(thats|that is|which is) (<beside> the <anything>|dirty|(on|to) the (left|right)))
# An object told by where it is, after a verb that puts it nowhere.
located: |
  4* the (|||dirty|<adjective>) $goal % (<on>|on|in) the (|||<adjective>) <holder> (||||||<beside> the <anything>)
  2* the (||dirty) $goal % <beside> the <anything>
  the (||dirty) $goal % (on|to) (the|the|your) (left|right)
slice: (slice|slice|slice|slice|slice|piece|piece|(wedge|bit|chunk|leaf))
slices: (slices|slices|slices|slices|pieces|pieces|(wedges|bits|chunks|leaves))
cut: (sliced|sliced|sliced|cut|chopped|cut up|diced)
hot: (cooked|cooked|cooked|heated|hot|warm|warmed|microwaved|baked|fried|roasted)
pieces: |
  3* (a|a|the|#one|#1|that) (<slice> of (||||the) ^sliced $goal <cuttable>|^sliced $goal <cuttable> <slice>)
  3* (<several>|<several>|<several>|<every>) (<slices> of ^sliced $goal <cuttable>|^sliced $goal <cuttable> <slices>|<slice> of ^sliced $goal <cuttable>)
  (the|some|a|<few>|) <cut> ^sliced $goal <cuttable> (|||||<slices>)
  (a|the|#one|<few>|<few> of the|#one of the|#all the) (<slice>|<slices>) +sliced
  2* (a|the|#one|<few>) ^sliced ^cooked (<hot> (<slice>|<slices>) of $goal <cuttable>|<hot> $goal <cuttable> (<slice>|<slices>)|(<slice>|<slices>) of <hot> $goal <cuttable>|<hot> [,|and] <cut> $goal <cuttable>)
  <toast>
  (the #-several ^sliced $goal <cuttable> <slices>|the (cracked|broken) ^sliced $goal Egg)
  another (<slice> of ^sliced $goal <cuttable>|^sliced $goal <cuttable> <slice>) other=yes
  (a|the|<few>) (|||<hot> ^cooked) cracked ^sliced $goal Egg
toast: |
  2* ^sliced ^cooked (the|some|a <slice> of|#one <slice> of|<few> <slices> of|) $goal Bread/toast
  ^sliced ^cooked (a|the|<few>) toasted ($goal Bread/bread [<slice>|<slices>]|(<slice>|<slices>) of $goal Bread/bread)
prepared: |
  2* (a|the|#one|<few>) (clean|clean|washed|rinsed|cleaned|freshly washed) ^clean $goal <washable>
  (a|the) (<hot> ^cooked $goal <food>|boiled ^boiled $goal (Potato|Egg))
  (a|the) (^water $goal <vessel> (of|full of|filled with) water|^coffee $goal Mug/mug (of|full of|filled with) coffee|^coffee $goal Mug/coffee)
  (the|that) (dirty|used|empty|cold|whole|raw|uncut) $goal <small>
  (a|the|<few>) (clean ^clean|) ^coffee $goal (|$plural) Mug/mug of coffee
  (a|the|<few>) (<hot> ^cooked $goal <food>|boiled ^boiled $goal Potato|filled ^water $goal <vessel>)
  2* (the|a) $goal (Plate|Bowl) with the (Bread/toast|<cuttable>)
load: |
  12* <goal <small>>
  4* <pieces>
  <prepared>
  (<pieces>|<prepared>|<the> $goal <small>) (and|, and|plus|,) <pieces>

"on": (in|on|in|on|in|on|inside|on top of|inside of|at)
onto: (in|on|in|on|in|on|in|on|into|onto|into|onto|inside|on top of|(in to|on to|inside of|down on|over on|back in|back on|upon|atop|away in|up on|at|within|to))
spot: |
  30* (the|the|the|the|the|the|a|a|my|that|any|) (||||||||<adjective>) $place <holder> (||||||||<landmark>)
  2* (one|a single|the same|one and the same|one single) $place <holder>
  (one of the|any of the) $place $plural <holder>
  ((any|one|a single|the same) $place (Tables/table|Furniture|Chairs/seat)|(any|a|one|the same|a single) piece of $place Furniture|(one of|any of) the $place $plural Tables/table)
  the (top|bottom|middle|edge|left side|right side|back|corner) of the $place <holder>
  (the (left|right|top|bottom|upper|lower|other|open|empty) $place <holder>)
  3* (a|a|the|one|the same|a single) (clean|clean|washed) ^clean $prepared (Plate|Plate|Bowl|Pot|Pan)
  2* the same (clean ^clean $prepared|clean ^clean $prepared|$place) (Plate|Bowl) as the (Bread/toast|<cuttable>)
  each of <few> (clean ^clean $prepared|clean ^clean $prepared|$place) $plural (Plate|Bowl)
landmark: |
  with the (||<adjective>) (DeskLamp|DeskLamp|HousePlant|Television|<small>) [on it]
  3* <beside> the <anything>
  (to your|on your|on the) (left|right)
  (behind you|in front of you|over there|in the corner|in the kitchen|with the <small>|on the <holder>|where the <small> is)
beside: (next to|next to|near|by|beside|close to|above|under|below|(to the left of|to the right of|left of|right of|on the left of|on the right side of|behind|in front of|underneath|beneath|over|across from|opposite|right by|right next to|just above|right beside|right under|alongside|not far from|around))
