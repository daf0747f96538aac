"""Tools beside evaluation: the chat, TEACh's API, checks and benchmarks."""
