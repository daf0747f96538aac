"""Language models behind an OpenAI-compatible server: a client, and the parts built on it."""
