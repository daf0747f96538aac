# TEACh's 25 tasks in its task language. `#n` stands for parameter n. See tasks.py for the fields.
- task_id: 101
  task_name: Toast
  task_anchor_object: toast
  components:
    toast: {conditions: {objectType: BreadSliced, isCooked: 1}}
- task_id: 102
  task_name: Coffee
  task_anchor_object: mug
  components:
    mug: {conditions: {objectType: Mug, isDirty: 0, simbotIsFilledWithCoffee: 1}}
- task_id: 103
  task_name: Clean X
  task_nparams: 1
  task_anchor_object: item
  components:
    item: {primary_condition: simbotObjectClass, conditions: {simbotObjectClass: "#0", isDirty: 0}}
    sink: &sink {instance_shareable: true, conditions: {objectType: Sink, receptacle: 1}}
- task_id: 104
  task_name: Sliced X
  task_nparams: 1
  task_anchor_object: slice
  components:
    slice: {conditions: {objectType: "#0Sliced"}}
    knife: &knife {instance_shareable: true, conditions: {objectType: Knife}}
- task_id: 105
  task_name: Cooked Slice Of X
  task_nparams: 1
  task_anchor_object: slice
  components:
    slice: {conditions: {objectType: "#0Sliced", simbotIsCooked: 1}}
    knife: *knife
- task_id: 106
  task_name: Plate Of Toast
  task_anchor_object: plate
  components:
    toast: {task_name: Toast}
    plate: &plate {task_name: Clean X, task_params: [Plate]}
  relations:
    - {head_entity_list: [toast], head_determiner_list: [a], tail_entity_list: [plate], tail_determiner_list: [the]}
- task_id: 107
  task_name: N Cooked Slices Of X In Y
  task_nparams: 4
  task_anchor_object: dish
  components:
    slices: {determiner: "#0", task_name: Cooked Slice Of X, task_params: ["#1"]}
    dish: &dish {task_name: Clean X, task_params: ["#3"]}
  relations: &slices_in_dish
    - {head_entity_list: [slices], head_determiner_list: ["#0"], tail_entity_list: [dish], tail_determiner_list: [the]}
- task_id: 108
  task_name: N Slices Of X In Y
  task_nparams: 4
  task_anchor_object: dish
  components:
    slices: {determiner: "#0", task_name: Sliced X, task_params: ["#1"]}
    dish: *dish
  relations: *slices_in_dish
- task_id: 109
  task_name: Omelette
  task_anchor_object: egg
  components:
    egg: {conditions: {objectType: EggCracked, isCooked: 1}}
- task_id: 110
  task_name: Put All X On Y
  task_nparams: 3
  components: &items_and_place
    items: {determiner: all, primary_condition: simbotObjectClass, conditions: {simbotObjectClass: "#0"}}
    place: {instance_shareable: true, primary_condition: simbotObjectClass, conditions: {simbotObjectClass: "#2", receptacle: 1}}
  relations:
    - {head_entity_list: [items], head_determiner_list: [all], tail_entity_list: [place], tail_determiner_list: [a]}
- task_id: 111
  task_name: Put All X In One Y
  task_nparams: 3
  components: *items_and_place
  relations:
    - {head_entity_list: [items], head_determiner_list: [all], tail_entity_list: [place], tail_determiner_list: [the]}
- task_id: 112
  task_name: Boil X
  task_nparams: 1
  task_anchor_object: food
  components:
    food: {conditions: {objectType: "#0", simbotIsBoiled: 1}}
- task_id: 113
  task_name: Poach Egg
  task_anchor_object: egg
  components:
    egg: {conditions: {objectType: EggCracked, simbotIsBoiled: 1}}
- task_id: 114
  task_name: Water Plant
  components:
    plant: {conditions: {objectType: HousePlant, isFilledWithLiquid: 1}}
- task_id: 115
  task_name: Clean All X
  task_nparams: 1
  task_anchor_object: items
  components:
    items:
      determiner: all
      primary_condition: simbotObjectClass
      conditions: {simbotObjectClass: "#0", isDirty: 0}
      condition_failure_descs: {isDirty: "A #0 is still dirty."}
    sink: *sink
- task_id: 116
  task_name: Toggle X All Y
  task_nparams: 3
  components:
    items:
      determiner: all
      primary_condition: simbotObjectClass
      conditions: {simbotObjectClass: "#2", isToggled: "#1"}
      condition_failure_descs: {isToggled: "A #2 is not #0 yet."}
- task_id: 201
  task_name: Tutorial
  components:
    coffee: {task_name: Coffee}
    potato: {task_name: Cooked Slice Of X, task_params: [Potato]}
- task_id: 301
  task_name: Breakfast
  task_nparams: 14
  components:
    coffee: {determiner: "#0", task_name: Coffee}
    toast: {determiner: "#1", task_name: Plate Of Toast}
    potatoes: {determiner: "#2", task_name: N Cooked Slices Of X In Y, task_params: ["2", Potato, "on", "#3"]}
    apple: {determiner: "#4", task_name: N Slices Of X In Y, task_params: ["1", Apple, "on", "#5"]}
    sandwich: {determiner: "#6", task_name: Sandwich, task_params: ["#7", "#8"]}
    salad: {determiner: "#9", task_name: Salad, task_params: ["#10", "#11", "#12"]}
    place: {instance_shareable: true, conditions: {objectType: "#13", receptacle: 1}}
  relations:
    - head_entity_list: [coffee, toast, potatoes, apple, sandwich, salad]
      head_determiner_list: ["#0", "#1", "#2", "#4", "#6", "#9"]
      tail_entity_list: [place]
      tail_determiner_list: [a]
- task_id: 302
  task_name: Sandwich
  task_nparams: 2
  task_anchor_object: plate
  components:
    toast: {determiner: "2", task_name: Toast}
    lettuce: &lettuce {determiner: "#0", task_name: Sliced X, task_params: [Lettuce]}
    tomato: &tomato {determiner: "#1", task_name: Sliced X, task_params: [Tomato]}
    plate: *plate
  relations:
    - {head_entity_list: [toast, lettuce, tomato], head_determiner_list: ["2", "#0", "#1"], tail_entity_list: [plate], tail_determiner_list: [the]}
- task_id: 303
  task_name: Salad
  task_nparams: 3
  task_anchor_object: plate
  components:
    lettuce: *lettuce
    tomato: *tomato
    potato: {determiner: "#2", task_name: Cooked Slice Of X, task_params: [Potato]}
    plate: *plate
  relations:
    - {head_entity_list: [lettuce, tomato, potato], head_determiner_list: ["#0", "#1", "#2"], tail_entity_list: [plate], tail_determiner_list: [the]}
- task_id: 304
  task_name: Candles
  components:
    candles:
      determiner: all
      instance_shareable: true
      conditions: {objectType: Candle, isToggled: 1}
      condition_failure_descs: {isToggled: A candle is still unlit.}
    bathtub: {instance_shareable: true, conditions: {objectType: Bathtub, receptacle: 1}}
  relations:
    - {head_entity_list: [candles], head_determiner_list: [all], tail_entity_list: [bathtub], tail_determiner_list: [a]}
- task_id: 305
  task_name: Workspace
  task_nparams: 3
  components:
    writing: {determiner: "#0", instance_shareable: true, primary_condition: simbotObjectClass, conditions: {simbotObjectClass: WritingUtensils}}
    laptop: {determiner: "#1", instance_shareable: true, conditions: {objectType: Laptop, isToggled: 1, isOpen: 1}}
    book: {determiner: "#2", instance_shareable: true, conditions: {objectType: Book, isOpen: 1}}
    table: {instance_shareable: true, primary_condition: simbotObjectClass, conditions: {simbotObjectClass: Tables, receptacle: 1}}
    light: {conditions: {objectType: LightSwitch, isToggled: 1}}
  relations:
    - {head_entity_list: [writing, laptop, book], head_determiner_list: ["#0", "#1", "#2"], tail_entity_list: [table], tail_determiner_list: [the]}
- task_id: 401
  task_name: Basic Kitchen Tasks
  components:
    coffee: {task_name: Coffee}
    toast: {task_name: Plate Of Toast}
    omelette: {task_name: Omelette}
    spatula: {instance_shareable: true, conditions: {objectType: Spatula}}
    drawer: {instance_shareable: true, conditions: {objectType: Drawer, receptacle: 1}}
  relations:
    - {head_entity_list: [spatula], head_determiner_list: [a], tail_entity_list: [drawer], tail_determiner_list: [a]}
- task_id: 403
  task_name: Basic Bathroom Tasks
  components:
    faucets:
      determiner: all
      instance_shareable: true
      conditions: {objectType: Faucet, isToggled: 0}
      condition_failure_descs: {isToggled: A tap is still running.}
    candles: {task_name: Candles}
    soap: {determiner: all, instance_shareable: true, conditions: {objectType: SoapBar}}
    counter: {instance_shareable: true, conditions: {objectType: CounterTop}}
  relations:
    - {head_entity_list: [soap], head_determiner_list: [all], tail_entity_list: [counter], tail_determiner_list: [a]}
- task_id: 405
  task_name: Custom Properties Kitchen Tasks
  components:
    potato: {task_name: Boil X, task_params: [Potato]}
    egg: {task_name: Poach Egg}
