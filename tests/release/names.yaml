keywords of evaluate:
  data: null
  preset: cpu
  sample_games: 192
  devices: null
  nodes: null
  precision: null
  split: divided_val_seen
  weights: null
  plan_samples: 32
  out: null
  agent: elba
  ask: entropy
  qa: oracle
  answerer: scene
  budget: 5
  ask_first: true
  track: true
  repeat: false
  gap: 10
  wait: 8
  keep: all
  choice: evaluator
  fit_filter: true
  colours: steady
  plan_doubt: 0.1
  tamper: null
  blind: false
  subgoal_steps: 200
  replans: 2
  repeat_penalty: 2.0
  door_urge: 4.0
  confusion: null
  policy: null
  planner: null
  generator: null
  sim: twin
  thor:
    commit: fdc047690ee0ab7a91ede50d286bd387d379713a
    platform: Linux64
    executable: null
    displays: null
    simulators: 4
    start_timeout: 300.0
    call_timeout: 100.0
    attempts: 5
  pointer: null
  detector: null
  teach_files: false
  benchmark: edh
  instances: null
  limit: null
  batch_size: 64
  seed: 0
  action_threshold: null
  object_threshold: null
  gradient_threshold: null
  interval: 3
  top_k: 1
  patience: 10
  spacy_pipeline: null
  max_traj_steps: 1000
  max_api_fails: 30
  cache: disk
elba_pl.Action:
  STOP: Stop
  FORWARD: Forward
  BACKWARD: Backward
  TURN_LEFT: Turn Left
  TURN_RIGHT: Turn Right
  LOOK_UP: Look Up
  LOOK_DOWN: Look Down
  PAN_LEFT: Pan Left
  PAN_RIGHT: Pan Right
  PICKUP: Pickup
  PLACE: Place
  OPEN: Open
  CLOSE: Close
  TOGGLE_ON: ToggleOn
  TOGGLE_OFF: ToggleOff
  SLICE: Slice
  POUR: Pour
elba_pl.Answer:
  constructor:
    text: 0
    source: 1
  attributes:
  - source
  - text
elba_pl.ElbaError:
  is an exception: true
elba_pl.Inquiry:
  constructor:
    questions: 0
    preview: 1
  attributes:
  - preview
  - questions
elba_pl.Move:
  constructor:
    action: 0
    object_class: 1
    point: 2
  attributes:
  - action
  - object_class
  - point
elba_pl.Question:
  constructor:
    kind: 0
    text: 1
    object: 2
  attributes:
  - kind
  - object
  - text
elba_pl.Result:
  constructor:
    success_rate: 0
    goal_condition_rate: 1
    questions: 2
    broken: 3
    folder: 4
    episodes: 5
    metrics: 6
  attributes:
  - broken
  - episodes
  - folder
  - goal_condition_rate
  - metrics
  - questions
  - success_rate
elba_pl.SceneAnswerer:
  constructor:
    colours: 0
  methods:
    answer:
      question: 0
      scene: 1
elba_pl.SilentAgent:
  methods:
    end:
      slot: 0
    resume:
      answers: 0
elba_pl.evaluate:
  preset: keyword-only
  settings: variadic keyword
elba_pl.twin.ACTIONS: {}
elba_pl.twin.OBJECT_CLASSES: {}
elba_pl.twin.Action:
  STOP: Stop
  FORWARD: Forward
  BACKWARD: Backward
  TURN_LEFT: Turn Left
  TURN_RIGHT: Turn Right
  LOOK_UP: Look Up
  LOOK_DOWN: Look Down
  PAN_LEFT: Pan Left
  PAN_RIGHT: Pan Right
  PICKUP: Pickup
  PLACE: Place
  OPEN: Open
  CLOSE: Close
  TOGGLE_ON: ToggleOn
  TOGGLE_OFF: ToggleOff
  SLICE: Slice
  POUR: Pour
elba_pl.twin.Simulator:
  constructor:
    data: 0
    game_id: 1
  attributes:
  - objects
  - pose
  - walkable
  methods:
    fork: {}
    point_at:
      object_class: 0
    progress: {}
    render:
      size: 0
    step:
      action: 0
      point: 1
elba_pl.twin.TwinEnv:
  constructor:
    data: 0
    split: 1
    benchmark: 2
    frame_size: 3
    expert: 4
    render_mode: 5
  attributes:
  - metadata
  methods:
    render: {}
    reset:
      seed: keyword-only
      options: keyword-only
    step:
      action: 0
elba_pl.agent.confusion.ConfusionMeasure:
  methods:
    has_fallen:
      before: 0
      after: 1
    is_high:
      confusion: 0
    measure:
      belief: 0
elba_pl.agent.confusion.Confusion: {}
elba_pl.agent.timing.AskingPolicy:
  methods:
    should_ask:
      episode_id: 0
      step: 1
      is_confused: 2
    should_keep:
      confusion_fell: 0
elba_pl.cli.teach_model.ElbaModel:
  constructor:
    process_index: 0
    num_processes: 1
    model_args: 2
  methods:
    get_next_action:
      img: 0
      edh_instance: 1
      prev_action: 2
      img_name: 3
      edh_name: 4
    start_new_edh_instance:
      edh_instance: 0
      edh_history_images: 1
      edh_name: 2
elba_pl.contracts.agent.Agent:
  methods:
    act:
      frames: 0
    begin:
      briefings: 0
    end:
      slot: 0
    resume:
      answers: 0
elba_pl.contracts.agent.SilentAgent:
  methods:
    end:
      slot: 0
    resume:
      answers: 0
elba_pl.contracts.agent.Move:
  constructor:
    action: 0
    object_class: 1
    point: 2
  attributes:
  - action
  - object_class
  - point
elba_pl.contracts.agent.Inquiry:
  constructor:
    questions: 0
    preview: 1
  attributes:
  - preview
  - questions
elba_pl.contracts.agent.Fault:
  constructor:
    reason: 0
  attributes:
  - reason
elba_pl.contracts.agent.Decision: {}
elba_pl.contracts.agent.Consultation:
  constructor:
    step: 0
    confusion_before: 1
    candidates: 2
    scores: 3
    chosen: 4
    confusion_after: 5
    kept: 6
  attributes:
  - candidates
  - chosen
  - confusion_after
  - confusion_before
  - kept
  - scores
  - step
elba_pl.contracts.agent.Trace: {}
elba_pl.contracts.plans.Deed:
  constructor:
    action: 0
    target: 1
  attributes:
  - action
  - target
elba_pl.contracts.questioner.Planner:
  methods:
    plan:
      briefings: 0
elba_pl.contracts.questioner.QuestionGenerator:
  methods:
    generate:
      requests: 0
elba_pl.contracts.questioner.Plan: {}
elba_pl.contracts.questions.Question:
  constructor:
    kind: 0
    text: 1
    object: 2
  attributes:
  - kind
  - object
  - text
elba_pl.contracts.questions.Answer:
  constructor:
    text: 0
    source: 1
  attributes:
  - source
  - text
elba_pl.contracts.questions.Candidate:
  constructor:
    question: 0
    answer: 1
  attributes:
  - answer
  - question
elba_pl.contracts.questions.QuestionKind: {}
elba_pl.contracts.questions.AnswerSource: {}
elba_pl.contracts.records.EpisodeRecord:
  constructor:
    success: keyword-only
    total_goal_conditions: keyword-only
    completed_goal_conditions: keyword-only
    goal_condition_success: keyword-only
    success_spl: keyword-only
    goal_condition_spl: keyword-only
    path_len_weighted_success_spl: keyword-only
    path_len_weighted_goal_condition_spl: keyword-only
    gt_path_len: keyword-only
    traj_len: keyword-only
    instance_id: keyword-only
    game_id: keyword-only
    reward: keyword-only
    predicted_stop: keyword-only
    num_api_fails: keyword-only
    error: keyword-only
    init_success: keyword-only
    pred_actions: keyword-only
    ended_by: keyword-only
    error_message: keyword-only
    attempts: keyword-only
    final_conditions_total: keyword-only
    final_conditions_open: keyword-only
    questions_consulted: keyword-only
    questions_kept: keyword-only
    answers_previewed: keyword-only
    questions_ill_timed: keyword-only
    consultations: keyword-only
    task_type: keyword-only
    room: keyword-only
    confusion_trace: keyword-only
    has_goal: keyword-only
  attributes:
  - answers_previewed
  - attempts
  - completed_goal_conditions
  - confusion_trace
  - consultations
  - ended_by
  - error
  - error_message
  - final_conditions_open
  - final_conditions_total
  - game_id
  - goal_condition_spl
  - goal_condition_success
  - gt_path_len
  - has_goal
  - init_success
  - instance_id
  - num_api_fails
  - path_len_weighted_goal_condition_spl
  - path_len_weighted_success_spl
  - pred_actions
  - predicted_stop
  - questions_consulted
  - questions_ill_timed
  - questions_kept
  - reward
  - room
  - success
  - success_spl
  - task_type
  - total_goal_conditions
  - traj_len
elba_pl.contracts.records.Ending: {}
elba_pl.contracts.scene.Answerer:
  methods:
    answer:
      question: 0
      scene: 1
elba_pl.contracts.scene.Scene:
  attributes:
  - objects
  - pose
  - walkable
  methods:
    portrait:
      obj: 0
elba_pl.contracts.timeline.Briefing:
  constructor:
    episode_id: 0
    dialogue: 1
    actions: 2
    frames: 3
    targets: 4
    missing: 5
  attributes:
  - actions
  - dialogue
  - episode_id
  - frames
  - missing
  - targets
elba_pl.contracts.timeline.Utterance:
  constructor:
    speaker: 0
    text: 1
    step: 2
  attributes:
  - speaker
  - step
  - text
elba_pl.contracts.timeline.Frames: {}
elba_pl.learning.belief.Belief:
  constructor:
    hidden: 0
    context: 1
    heads: 2
  attributes:
  - context
  - heads
  - hidden
  methods:
    logits: {}
elba_pl.oracle.commander.GoalScene:
  constructor:
    objects: 0
    pose: 1
    walkable: 2
    portrait: 3
    past: 4
    reference: 5
    done: 6
    is_met: 7
  attributes:
  - done
  - is_met
  - objects
  - past
  - portrait
  - pose
  - reference
  - walkable
elba_pl.teach.actions.Action:
  STOP: Stop
  FORWARD: Forward
  BACKWARD: Backward
  TURN_LEFT: Turn Left
  TURN_RIGHT: Turn Right
  LOOK_UP: Look Up
  LOOK_DOWN: Look Down
  PAN_LEFT: Pan Left
  PAN_RIGHT: Pan Right
  PICKUP: Pickup
  PLACE: Place
  OPEN: Open
  CLOSE: Close
  TOGGLE_ON: ToggleOn
  TOGGLE_OFF: ToggleOff
  SLICE: Slice
  POUR: Pour
elba_pl.teach.objects.SceneObject:
  keys:
  - ObjectTemperature
  - axisAlignedBoundingBox
  - canFillWithLiquid
  - cookable
  - dirtyable
  - fillLiquid
  - isBroken
  - isCooked
  - isDirty
  - isFilledWithLiquid
  - isOpen
  - isPickedUp
  - isSliced
  - isToggled
  - isUsedUp
  - moveable
  - name
  - objectId
  - objectOrientedBoundingBox
  - objectType
  - openable
  - parentReceptacles
  - pickupable
  - position
  - receptacle
  - rotation
  - salientMaterials
  - simbotIsBoiled
  - simbotIsCooked
  - simbotIsFilledWithCoffee
  - simbotIsFilledWithWater
  - simbotLastParentReceptacle
  - simbotObjectClass
  - simbotPickedUp
  - sliceable
  - toggleable
elba_pl.teach.pose.Pose:
  constructor:
    cell: 0
    yaw: 1
    horizon: 2
  attributes:
  - cell
  - horizon
  - snapped
  - xz
  - yaw
  methods:
    after:
      motion: 0
elba_pl.teach.pose.Cell: {}
actions: Stop, Forward, Backward, Turn Left, Turn Right, Look Up, Look Down, Pan Left, Pan Right, Pickup,
  Place, Open, Close, ToggleOn, ToggleOff, Slice, Pour
object classes: None, AlarmClock, Apple, ArmChair, BaseballBat, BasketBall, Bathtub, Bed, Blinds, Book,
  Bottle, Bowl, Box, Bread, ButterKnife, CD, Cabinet, Candle, CellPhone, Chair, Cloth, CoffeeMachine,
  CoffeeTable, CounterTop, CreditCard, Cup, Desk, DiningTable, DishSponge, DogBed, Drawer, Dresser, Egg,
  Faucet, Floor, Fork, Fridge, GarbageCan, HandTowel, HandTowelHolder, HousePlant, Kettle, KeyChain, Knife,
  Ladle, Laptop, LaundryHamper, Lettuce, LightSwitch, Microwave, Mug, Newspaper, Ottoman, Pan, PaperTowelRoll,
  Pen, Pencil, PepperShaker, Pillow, Plate, Pot, Potato, RemoteControl, Safe, SaltShaker, ScrubBrush,
  Shelf, ShowerCurtain, ShowerDoor, ShowerHead, SideTable, Sink, SoapBar, SoapBottle, Sofa, Spatula, Spoon,
  SprayBottle, Statue, Stool, StoveBurner, StoveKnob, TVStand, TeddyBear, Television, TennisRacket, TissueBox,
  Toaster, Toilet, ToiletPaper, Tomato, Towel, TowelHolder, Vase, Watch, WateringCan, WineBottle
