"""The Actioner (§4.1): an Episodic Transformer."""
