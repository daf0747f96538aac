"""A room rebuilt from a game's boxes and ray-cast on the CPU.

- Camera. 0.675 m above the agent's position, with a 90° view.
- Floor. A 0.25 m grid: walked cells, and the clear cells near them. The fewer games a room has, the
  further the map reaches beyond their steps.
- Walls. Around the room, behind windows, pictures and tall furniture, and where a Driver was
  stopped by no object. They block and hide.
- Shapes. Boxes, balls and cylinders, turned as the object is. Counters follow their cabinets round
  an L. Dishes, sinks and containers are hollow.
- Doors. A shut one hides what is behind it. An open one stands out into the room, blocks the floor,
  and cannot be opened through the agent. A drawer takes along what was put into it.
- Clicks. TEACh's rule on a 900 px screen: the eligible object at the point or within its 20×20
  window, at most 1.5 m away.
- Placing. As in Unity: the spot of the receptacle's grid nearest the click at which the object, in
  some quarter turn, touches nothing and does not overhang. With no such spot, Place fails. What
  lies on a dish travels with it.
- Slicing. Pieces get AI2-THOR's ids, and lie as they do in that room.
- Colours. Each room draws its own for furniture, dishes and walls. Food keeps its natural colour.
- States. An open door swings out, a drawer slides, and a lid turns its object paler. What is on is
  yellow, a tap runs, and a lit burner is red. Dirt is brown checks, water blue and coffee dark
  brown. Cooked food is darker, and what is held is at the bottom of the view.
"""
