# Our method's headline: what asking adds to the same agent when it is silent.
format_version: 1
baseline: No asking
rows:
  No asking: {ask: never}
  Asking the scene: {}
  Asking the Commander (knows the goal): {answerer: commander}
