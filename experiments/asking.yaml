format_version: 1
title: What asking adds
about: Our method's headline, against the same agent when it is silent.
baseline: No asking
rows:
  No asking: {ask: never}
  Asking the scene: {}
  Asking the Commander (knows the goal): {answerer: commander}
