"""Executors: each turns one kind of Actioner into an agent that moves."""
