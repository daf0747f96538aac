format_version: 1
title: What asking adds
about: >-
  Our agent against itself when silent. It puts 5 questions at most to the scene, which knows only
  where things are, or 3 to a Commander that knows the goal. The last row is a ceiling for the agent
  that follows plans: its Commander reads out the human's recorded steps.
baseline: No asking
rows:
  No asking: {ask: never}
  Asking the scene: {}
  Ours w/E: &asking {answerer: goal, budget: 3}
  Ours w/G: {<<: *asking, ask: gradient}
  Following plans, no asking: &plans {follow: plans, ask: never, baseline: "Following plans, no asking"}
  Asking the Commander (knows the goal): {<<: *plans, ask: entropy, answerer: commander}
