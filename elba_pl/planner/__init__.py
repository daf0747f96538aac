"""The Planner (§4.2): dialogue to future sub-goals."""
