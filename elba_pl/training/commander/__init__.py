"""Trains the parser of the Commander that knows the goal. `make reference-commander` runs it."""
