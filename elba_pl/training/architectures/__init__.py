"""The Actioner's and the Planner's architectures: all that other code needs to know of each."""
