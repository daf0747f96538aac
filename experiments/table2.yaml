# The paper's Table 2, with the floor that agents reach without learning.
format_version: 1
baseline: No asking
rows:
  Stop at once: {agent: stop}
  Random actions: {agent: random}
  No asking: {ask: never}
  ELBA w/E: {ask: entropy}
  ELBA w/G: {ask: gradient}
