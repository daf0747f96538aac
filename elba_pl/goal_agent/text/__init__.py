"""The room in words, and commands in words, over the memory and the skills."""
