"""The goal agent: it keeps a belief over goals, asks about them, and acts by written skills."""
