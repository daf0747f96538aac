"""The paper's Actioner: an Episodic Transformer (E.T.)."""
