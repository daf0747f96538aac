"""The stream Actioner, which sees true masks. Bundles that hold one still play."""
