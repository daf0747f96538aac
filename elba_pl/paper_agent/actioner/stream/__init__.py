"""The Actioner that listens: one causal stream of lines of dialogue and steps."""
