"""Hashes, atomic writes, caches and format versions."""
