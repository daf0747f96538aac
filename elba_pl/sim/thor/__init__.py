"""AI2-THOR, driven as TEACh drives it. Only `worker` imports the `ai2thor` package.

An episode:

- Start. A new Unity at 900×900, with a 0.25 m grid and a visibility distance of 1.5 m.
- Restore. `LookDown`, `SetObjectPoses`, a forced call for each state that differs, `Teleport`, the
  state rules, and `MakeObjectsOfTypeUnbreakable`.
- History. The Driver's successful actions are acted out. A click that fails or takes another object
  is forced on the recorded one. A motion or a forced click that fails ends the attempt.
- Observation. One `Pass`. The frame is shrunk with Pillow's bilinear filter.
- Motion. One forced call.
- Interaction. The hand is checked, a segmentation gives the object at the point, a raycast checks
  its reach, and one call acts (Pour takes two). Then the state rules run, as in the twin.

For an agent that is granted a percept, `Initialize` also gets `renderDepthImage`, and each `Pass`
`renderObjectImage`. Depth is in metres, as `ai2thor` decodes it: 3.1.0 reads three bytes a pixel,
as a share of the distance between the near and far planes, and 5.0.0 also reads floats. Each pixel
of the percept takes the value of the pixel under its centre.

In runs that ask, the answerer calls `GetReachablePositions`, and points a camera at an object to
name its colour. An object that is shut away has no Appearance answer.

Each simulator is a worker process and its Unity, in a process group of their own. A missed
deadline, a crash or a failed restore kills the group, and none outlives the command. Simulators
start in the background, but a frozen one holds up the other episodes until its deadline.
"""
