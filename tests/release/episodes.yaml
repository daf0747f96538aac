silent:
  9cb43fc4f0a594a1.edh0:
    success: 0
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward, Turn Left
      x3, Forward x2, Turn Right, Turn Left, Forward x3, Turn Left x2, Forward x3, Turn Left, Turn Right,
      Forward x2, Turn Right, Forward, Turn Right, Forward, Turn Right x2, Forward x2, Turn Right x2,
      Forward, Turn Left, Forward, Turn Right, Turn Left, Forward, Turn Left, Forward, Turn Right x2,
      Turn Left, Forward, Turn Left, Forward, Turn Left x4, Forward, Turn Left, Forward x4, Turn Right,
      Forward, Turn Right, Forward, Turn Right, Forward x2, Turn Right, Turn Left, Forward x2, Turn Right,
      Turn Left, Forward, Turn Left x2, Forward, Turn Left
    questions: []
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, Pickup
      at 0.5703 0.3984, Pour at 0.5859 0.3984, Stop
    questions: []
  9cb43fc4f0a594a1.edh2:
    success: 0
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x9, Turn Right, Forward x3, Place at 0.4297 0.3047,
      ToggleOn at 0.4297 0.3047, Stop
    questions: []
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x10, Turn Right, Forward x3, Pour at 0.4297 0.3984, Look Up, Pour at
      0.7109 0.3828, Look Down x2, Look Up, Forward, Pour at 0.4766 0.3828, Forward, Pour at 0.5547 0.3516,
      Place at 0.5547 0.3516, ToggleOn at 0.5547 0.3516, Stop
    questions: []
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Forward, Turn Left x4, ToggleOff at 0.4766 0.2578,
      Turn Right x4, Look Up, ToggleOff at 0.7734 0.2266, Turn Right, Look Down, Turn Left, Look Down,
      Look Up, Turn Left, Forward, Turn Left x3, ToggleOff at 0.4922 0.3828, Forward, Turn Right x4, Turn
      Left, Forward, Turn Left x3, ToggleOff at 0.4922 0.4922, Place at 0.6797 0.4922, ToggleOn at 0.4922
      0.4922, ToggleOff at 0.4922 0.4922, Pickup at 0.6641 0.4922, Stop
    questions: []
scene, random choice:
  9cb43fc4f0a594a1.edh0:
    success: 0
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward, Turn Left
      x3, Forward x2, Turn Right, Turn Left, Forward x3, Turn Left x2, Forward x3, Turn Left, Turn Right,
      Forward x2, Turn Right, Forward, Turn Right, Forward, Turn Right x2, Forward x2, Turn Right x2,
      Forward, Turn Left, Forward, Turn Right, Turn Left, Forward, Turn Left, Forward, Turn Right x2,
      Turn Left, Forward, Turn Left, Forward, Turn Left x4, Forward, Turn Left, Forward x4, Turn Right,
      Forward, Turn Right, Forward, Turn Right, Forward x2, Turn Right, Turn Left, Forward x2, Turn Right,
      Turn Left, Forward, Turn Left x2, Forward, Turn Left
    questions:
    - '55 | What does the mug look like? | scene: The mug is white and made of ceramic. | kept'
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, Pickup
      at 0.5703 0.3984, Pour at 0.5859 0.3984, Stop
    questions: []
  9cb43fc4f0a594a1.edh2:
    success: 0
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x9, Turn Right, Forward x3, Place at 0.4297 0.3047,
      ToggleOn at 0.4297 0.3047, Stop
    questions: []
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x10, Turn Right, Forward x3, Pour at 0.4297 0.3984, Look Up, Pour at
      0.7109 0.3828, Look Down x2, Look Up, Turn Left, Forward, Turn Right, Pour at 0.4453 0.4922, Forward,
      Pour at 0.4766 0.4922, Place at 0.4766 0.4922, ToggleOn at 0.4766 0.4922, Stop
    questions:
    - '23 | Where is the coffee machine? | scene: The coffee machine is in front of you on the counter
      top. | kept'
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Forward, Turn Left x4, ToggleOff at 0.4766 0.2578,
      Turn Right x4, Look Up, ToggleOff at 0.7734 0.2266, Turn Right, Look Down, Turn Left, Look Down,
      Look Up, Turn Left, Forward, Turn Left x3, ToggleOff at 0.4922 0.3828, Forward, Turn Right x4, Turn
      Left, Forward, Turn Left x3, ToggleOff at 0.4922 0.4922, Place at 0.6797 0.4922, ToggleOn at 0.4922
      0.4922, ToggleOff at 0.4922 0.4922, Pickup at 0.6641 0.4922, Stop
    questions:
    - '18 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '28 | What does the faucet look like? | scene: The faucet is gray. | kept'
commander, random choice:
  9cb43fc4f0a594a1.edh0:
    success: 0
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward x2, Turn
      Right, Forward, Turn Right x2, Forward x2, Turn Right, Forward, Turn Right, Forward, Turn Right,
      Forward, Turn Right x2, Forward, Turn Right, Forward, Turn Right x2, Forward x4, Turn Right x2,
      Forward x2, Turn Right x3, Forward, Turn Right x2, Forward x2, Turn Right, Forward x2, Turn Right
      x2, Forward x3, Turn Left x3, Forward, Turn Left, Forward x5, Turn Right x2, Forward x5, Turn Right
      x2, Turn Left x2, Forward, Turn Right, Forward, Turn Right x2, Forward
    questions:
    - '0 | What should I do next? | commander: Open the fridge, then pick up the mug. That is all. | kept'
    - '43 | Which direction should I turn to? | commander: You don''t need to move. | kept'
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, ToggleOff
      at 0.4297 0.3984, Pickup at 0.5703 0.3984, Stop
    questions:
    - '0 | What should I do next? | commander: Put it in the sink, then turn on the faucet, then turn
      off the faucet, then pick up the mug. That is all. | kept'
  9cb43fc4f0a594a1.edh2:
    success: 1
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x9, Turn Right, Forward x3, Place at 0.4297 0.3047,
      ToggleOn at 0.4297 0.3047, Pickup at 0.4766 0.2891, Turn Right, Forward x7, Turn Right, Forward
      x3, Pour at 0.5859 0.1797, Stop
    questions:
    - '17 | What should I do next? | commander: Pick up the mug, then pour it into the sink. That is all.
      | kept'
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x10, Turn Right, Forward x3, Pour at 0.4297 0.3984, Look Up, Pour at
      0.7109 0.3828, Look Down x2, Look Up, Turn Left, Forward, Turn Right, Pour at 0.4453 0.4922, Forward,
      Pour at 0.4766 0.4922, Place at 0.4766 0.4922, ToggleOn at 0.4766 0.4922, Stop
    questions:
    - '23 | Where is the coffee machine? | commander: The coffee machine is in front of you on the counter
      top. | kept'
    - '31 | What should I do next? | commander: That is all. | kept'
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Place at 0.6797 0.2422, ToggleOn at 0.4766 0.2578,
      ToggleOff at 0.4766 0.2578, Pickup at 0.6641 0.2422, Stop
    questions:
    - '0 | What should I do next? | commander: Pick up the cloth, then put it in the sink, then turn on
      the faucet, then turn off the faucet. | kept'
    - '6 | What should I do next? | commander: Pick up the cloth. That is all. | kept'
reworded, random choice:
  9cb43fc4f0a594a1.edh0:
    success: 1
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward x2, Turn
      Right, Forward, Turn Right x2, Forward x2, Turn Right, Forward, Turn Left, Forward, Turn Left, Forward,
      Turn Right, Forward x2, Turn Left, Pickup at 0.4453 0.5234, Turn Left, Forward x3, Turn Left, Forward
      x5, Turn Left, Forward x2, Turn Right, ToggleOff at 0.4766 0.2578, Forward, Turn Right x3, Forward,
      Turn Right, ToggleOff at 0.4922 0.3828, Open at 0.4922 0.3828, Forward, Turn Right, Turn Left x4,
      Forward, Turn Left x4, Forward, Turn Left, Forward, Turn Left, Turn Right x4, Turn Left x2, Forward,
      Turn Right x2, Forward x2, Turn Right, Look Down, Look Up, Look Down
    questions:
    - '4 | What does the mug look like? | scene: The mug is white and made of ceramic. | kept'
    - '8 | Which direction should I turn to? | scene: Try taking a left, please. | kept'
    - '12 | Where is the mug? | scene: Somewhere behind you, I spotted your mug in the fridge! | kept'
    - '16 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
    - '20 | Where is the mug? | scene: Somewhere over on the left-hand side, I spotted your mug in the
      fridge! | kept'
    - '24 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
    - '28 | Where is the faucet? | scene: Somewhere over on the left-hand side, I spotted your faucet!
      | kept'
    - '32 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, Pickup
      at 0.5703 0.3984, Pour at 0.5859 0.3984, Stop
    questions:
    - '4 | What does the sink look like? | scene: The sink is white. | kept'
    - '8 | Where is the sink? | scene: Somewhere up ahead, I spotted your sink! | kept'
  9cb43fc4f0a594a1.edh2:
    success: 0
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x10, Turn Right, Forward x3, Place at 0.4297 0.3984,
      ToggleOn at 0.4297 0.3984, Stop
    questions:
    - '4 | Where is the coffee machine? | scene: Somewhere up ahead, I spotted your coffee machine on
      the kitchen counter! | kept'
    - '8 | Which direction should I turn to? | scene: Carry straight on. | kept'
    - '12 | What does the coffee machine look like? | scene: The coffee machine is white. | kept'
    - '16 | Which direction should I turn to? | scene: Carry straight on. | kept'
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x9, Turn Right, Forward x3, Pour at 0.4297 0.3047, Look Up, Pour at
      0.7266 0.2891, Look Down, Forward, Pour at 0.4766 0.2734, Close at 0.4766 0.2734, Look Down, Pour
      at 0.1641 0.2109, Turn Right, Look Up, Forward x5, Turn Left x2, Forward x4, Turn Right, Place at
      0.4766 0.1484, ToggleOn at 0.4609 0.1484, Stop
    questions:
    - '4 | Where is the coffee machine? | scene: Somewhere up ahead, I spotted your coffee machine on
      the kitchen counter! | kept'
    - '8 | Where is the coffee machine? | scene: Somewhere over on the right-hand side, I spotted your
      coffee machine on the kitchen counter! | kept'
    - '12 | Where is the coffee machine? | scene: You''ll find one on the kitchen counter, which stands
      over on the right-hand side. | kept'
    - '16 | Where is the coffee machine? | scene: You''ll find one on the kitchen counter, which stands
      up ahead. | kept'
    - '20 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
    - '24 | What does the coffee machine look like? | scene: The coffee machine is white. | kept'
    - '28 | Where is the coffee machine? | scene: Somewhere over on the left-hand side, I spotted your
      coffee machine on the kitchen counter! | kept'
    - '32 | Where is the coffee machine? | scene: You''ll find one on the kitchen counter, which stands
      behind you. | kept'
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Forward, Turn Right x4, ToggleOff at 0.4766 0.2578,
      Turn Left x5, Forward, Turn Left, Forward x2, Turn Left x2, Forward x2, ToggleOff at 0.4922 0.3828,
      Turn Right, Turn Left x2, Turn Right, Look Up, ToggleOff at 0.7734 0.3672, Turn Left, Look Down,
      Turn Left x2, Turn Right x2, Forward, Turn Right, ToggleOff at 0.4922 0.4922, Place at 0.6797 0.4922,
      ToggleOn at 0.4922 0.4922, ToggleOff at 0.4922 0.4922, Pickup at 0.6641 0.4922, Stop
    questions:
    - '4 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
    - '8 | What does the faucet look like? | scene: The faucet is gray. | kept'
    - '12 | Which direction should I turn to? | scene: Try taking a left, please. | kept'
    - '16 | Which direction should I turn to? | scene: You walked past it, head back. | kept'
    - '20 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
    - '24 | Which direction should I turn to? | scene: Try taking a left, please. | kept'
    - '28 | Which direction should I turn to? | scene: Just continue ahead, please. | kept'
    - '32 | Where is the faucet? | scene: Somewhere behind you, I spotted your faucet! | kept'
foreign, random choice:
  9cb43fc4f0a594a1.edh0:
    success: 0
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward, Turn Left
      x3, Forward x2, Turn Right x2, Forward x3, Turn Right, Forward x2, Turn Right x2, Forward, Turn
      Right x4, Turn Left, Forward x2, Turn Left x2, Forward x2, Turn Left, Forward, Turn Left, Forward,
      Turn Left, Forward x3, Turn Right, Forward x2, Turn Right x2, Forward x5, Turn Right x2, Forward
      x3, Turn Left, Forward, Turn Left, Forward x3, Turn Right, Turn Left x2, Forward x4, Turn Right
      x3, Forward x2, Turn Left x2, Forward
    questions:
    - '4 | What does the mug look like? | scene: The mug is white and made of ceramic. | kept'
    - '8 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '12 | Where is the mug? | scene: The mug is in your hand. | kept'
    - '16 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '20 | Where is the mug? | scene: The mug is in your hand. | kept'
    - '24 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '28 | Where is the mug? | scene: The mug is in your hand. | kept'
    - '32 | Where is the mug? | scene: The mug is in your hand. | kept'
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, Pickup
      at 0.5703 0.3984, Pour at 0.5859 0.3984, Stop
    questions:
    - '4 | What does the sink look like? | scene: The sink is white. | kept'
    - '8 | Where is the sink? | scene: The sink is behind you. | kept'
  9cb43fc4f0a594a1.edh2:
    success: 0
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x6, Turn Right, Forward x6, Turn Left x2, Forward,
      Turn Left x3, Forward x2, Turn Right, Place at 0.4766 0.1484, ToggleOn at 0.4609 0.1484, Stop
    questions:
    - '4 | Where is the coffee machine? | scene: The coffee machine is to your left on the counter top.
      | kept'
    - '8 | Which direction should I turn to? | scene: You should turn right. | kept'
    - '12 | What does the coffee machine look like? | scene: The coffee machine is white. | kept'
    - '16 | Which direction should I turn to? | scene: You should turn right. | kept'
    - '20 | Which direction should I turn to? | scene: You should turn right. | kept'
    - '24 | Where is the coffee machine? | scene: The coffee machine is to your right on the counter top.
      | kept'
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x8, Turn Right, Forward x3, Pour at 0.4297 0.2109, Turn Right, Forward,
      Turn Right x3, Forward x2, Turn Left, Pour at 0.4766 0.8516, Turn Left x3, Forward, Turn Right,
      Forward, Turn Left, Forward, Turn Left, Forward, Turn Right x3, Forward, Turn Left x3, Forward,
      Turn Right, Pour at 0.4766 0.1484, Turn Left x2, Forward, Turn Left x3, Forward, Turn Right, Pour
      at 0.4297 0.3047, Place at 0.4297 0.3047, ToggleOn at 0.4297 0.3047, Stop
    questions:
    - '4 | Where is the coffee machine? | scene: The coffee machine is to your left on the counter top.
      | kept'
    - '8 | Where is the coffee machine? | scene: The coffee machine is to your right on the counter top.
      | kept'
    - '12 | Where is the coffee machine? | scene: The coffee machine is to your right on the counter top.
      | kept'
    - '16 | Where is the coffee machine? | scene: The coffee machine is to your right on the counter top.
      | kept'
    - '20 | Which direction should I turn to? | scene: You should turn left. | kept'
    - '24 | What does the coffee machine look like? | scene: The coffee machine is white. | kept'
    - '28 | Where is the coffee machine? | scene: The coffee machine is to your right on the counter top.
      | kept'
    - '32 | Where is the coffee machine? | scene: The coffee machine is to your right on the counter top.
      | kept'
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Forward, Turn Left x4, ToggleOff at 0.4766 0.2578,
      Turn Right x5, Forward, Turn Right x2, Forward, Turn Right, Look Up, Look Down, Turn Left, Forward,
      Turn Left x3, ToggleOff at 0.4922 0.3828, Look Up, ToggleOff at 0.7734 0.3672, Turn Left, Look Down,
      Turn Right, Forward, Turn Right x3, Forward, Turn Right, ToggleOff at 0.4922 0.4922, Place at 0.6797
      0.4922, ToggleOn at 0.4922 0.4922, ToggleOff at 0.4922 0.4922, Pickup at 0.6641 0.4922, Stop
    questions:
    - '4 | Which direction should I turn to? | scene: You should turn around. | kept'
    - '8 | What does the faucet look like? | scene: The faucet is gray. | kept'
    - '12 | Which direction should I turn to? | scene: You should turn around. | kept'
    - '16 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '20 | Which direction should I turn to? | scene: You should turn around. | kept'
    - '24 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '28 | Which direction should I turn to? | scene: You should turn around. | kept'
    - '32 | Which direction should I turn to? | scene: You don''t need to move. | kept'
scene:
  9cb43fc4f0a594a1.edh0:
    success: 1
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward, Turn Left
      x3, Forward x2, Turn Right, Turn Left, Forward x3, Turn Left x2, Forward x3, Turn Left, Turn Right,
      Forward x2, Turn Right, Forward, Turn Right, Forward, Turn Right x2, Forward x2, Turn Right x2,
      Forward, Turn Left, Forward, Turn Right, Turn Left, Forward, Turn Left, Forward, Turn Right x2,
      Turn Left, Forward, Turn Left, Forward, Turn Left x4, Forward, Turn Left, Forward x3, Turn Right,
      Forward, Turn Left, Pickup at 0.4453 0.5234, Turn Left x2, Forward x4, ToggleOff at 0.4922 0.3828,
      Forward, Turn Right, Turn Left x4, Forward, Turn Left
    questions:
    - '55 | Where is the mug? | scene: The mug is behind you in the fridge. | kept'
    - '74 | Which direction should I turn to? | scene: You should turn left. | kept'
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, Pickup
      at 0.5703 0.3984, Pour at 0.5859 0.3984, Stop
    questions: []
  9cb43fc4f0a594a1.edh2:
    success: 0
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x9, Turn Right, Forward x3, Place at 0.4297 0.3047,
      ToggleOn at 0.4297 0.3047, Stop
    questions: []
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x10, Turn Right, Forward x3, Pour at 0.4297 0.3984, Look Up, Pour at
      0.7109 0.3828, Look Down x2, Look Up, Forward, Pour at 0.4766 0.3828, Forward, Pour at 0.5547 0.3516,
      Place at 0.5547 0.3516, ToggleOn at 0.5547 0.3516, Stop
    questions:
    - '23 | Which direction should I turn to? | scene: You don''t need to move. | kept'
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Forward, Turn Left x4, ToggleOff at 0.4766 0.2578,
      Turn Right x4, Look Up, ToggleOff at 0.7734 0.2266, Turn Right, Look Down, Turn Left, Look Down,
      Look Up, Turn Left, Forward, Turn Left x3, ToggleOff at 0.4922 0.3828, Forward, Turn Right x4, Turn
      Left, Forward, Turn Left x3, ToggleOff at 0.4922 0.4922, Place at 0.6797 0.4922, ToggleOn at 0.4922
      0.4922, ToggleOff at 0.4922 0.4922, Pickup at 0.6641 0.4922, Stop
    questions:
    - '18 | Which direction should I turn to? | scene: You don''t need to move. | kept'
    - '28 | Which direction should I turn to? | scene: You should turn left. | kept'
commander:
  9cb43fc4f0a594a1.edh0:
    success: 1
    ended_by: max_traj_steps
    actions: Turn Right x2, Forward x3, Turn Right, Open at 0.3672 0.1953, Turn Right, Forward x2, Turn
      Right, Forward, Turn Right x2, Forward x2, Turn Right, Forward, Turn Right, Forward, Turn Right,
      Forward, Turn Right x2, Forward, Turn Right, Forward, Turn Right x2, Forward x4, Turn Right x2,
      Forward x2, Turn Right x3, Forward, Turn Right x2, Forward x3, Turn Right, Forward x2, Turn Left
      x2, Forward x2, Turn Right, Forward, Turn Right, Open at 0.3672 0.3516, Turn Left x2, Turn Right,
      Forward, Turn Right, Forward, Turn Left x2, Forward, Turn Left x2, Forward, Turn Right, Forward
      x2, Turn Left, Forward x4, Turn Left, Forward, Pickup at 0.5078 0.3984
    questions:
    - '0 | What should I do next? | commander: Open the fridge, then pick up the mug. That is all. | kept'
    - '43 | Where is the mug? | commander: The mug is in front of you in the fridge. | kept'
    - '55 | Where is the mug? | commander: The mug is to your right in the fridge. | kept'
    - '68 | Where is the mug? | commander: The mug is in front of you in the fridge. | kept'
  9cb43fc4f0a594a1.edh1:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Forward x2, Place at 0.5234 0.4141, Forward, ToggleOn at 0.4297 0.3984, ToggleOff
      at 0.4297 0.3984, Pickup at 0.5703 0.3984, Stop
    questions:
    - '0 | What should I do next? | commander: Put it in the sink, then turn on the faucet, then turn
      off the faucet, then pick up the mug. That is all. | kept'
  9cb43fc4f0a594a1.edh2:
    success: 1
    ended_by: stop
    actions: Pour at 0.5859 0.3984, Turn Right, Forward x9, Turn Right, Forward x3, Place at 0.4297 0.3047,
      ToggleOn at 0.4297 0.3047, Pickup at 0.4766 0.2891, Turn Right, Forward x7, Turn Right, Forward
      x3, Pour at 0.5859 0.1797, Stop
    questions:
    - '17 | What should I do next? | commander: Pick up the mug, then pour it into the sink. That is all.
      | kept'
  9cb43fc4f0a594a1.edh3:
    success: 1
    ended_by: stop
    actions: Turn Left x3, Forward x10, Turn Right, Forward x3, Pour at 0.4297 0.3984, Look Up, Pour at
      0.7109 0.3828, Look Down x2, Look Up, Forward, Pour at 0.4766 0.3828, Forward, Pour at 0.5547 0.3516,
      Place at 0.5547 0.3516, ToggleOn at 0.5547 0.3516, Stop
    questions:
    - '23 | Which direction should I turn to? | commander: You don''t need to move. | kept'
    - '29 | What should I do next? | commander: That is all. | kept'
  ed7b303bd80ef696.edh0:
    success: 1
    ended_by: stop
    actions: Turn Left x2, Pickup at 0.6484 0.7891, Place at 0.6797 0.2422, ToggleOn at 0.4766 0.2578,
      ToggleOff at 0.4766 0.2578, Pickup at 0.6641 0.2422, Stop
    questions:
    - '0 | What should I do next? | commander: Pick up the cloth, then put it in the sink, then turn on
      the faucet, then turn off the faucet. | kept'
    - '6 | What should I do next? | commander: Pick up the cloth. That is all. | kept'
