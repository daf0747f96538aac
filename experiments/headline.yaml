format_version: 1
title: The paper's Table 2, and the goal agent
about: >-
  The paper's agent at a laptop's size: E.T. alone, then ELBA asking about the room when its entropy
  (w/E) or its gradient (w/G) shows confusion. Below them is the goal agent, whose gains are over its
  own silent row. It asks a Commander that knows the goal, under the priced protocol.
published: table2
with_trained: true
baseline: E.T.
rows:
  E.T.: {preset: cpu-et, ask: never}
  ELBA w/E: {preset: cpu-et, ask: entropy}
  ELBA w/G: {preset: cpu-et, ask: gradient}
  Goal agent, silent: &goal {preset: cpu, baseline: "Goal agent, silent", ask: never, price: 0.03}
  Goal agent w/E: &asking {<<: *goal, ask: entropy, answerer: goal}
  Goal agent, fixed script: {<<: *asking, choice: script, hedge: false}
figures:
  gains: {kind: gains, title: Gain over the same agent when it is silent, y: [sr, gc]}
