# The paper's Table 2, with the floor that agents reach without learning.
format_version: 1
rows:
  Stop at once: {agent: stop}
  Random actions: {agent: random}
  No asking (E.T.): {ask: never}
  ELBA w/E: {ask: entropy}
  ELBA w/G: {ask: gradient}
