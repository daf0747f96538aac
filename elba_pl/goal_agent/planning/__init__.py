"""Planning from goals: what to do next, given what is wanted and what is remembered."""
