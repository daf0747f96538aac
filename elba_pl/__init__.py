"""Embodied Learning-By-Asking on TEACh."""

__version__ = "0.1.0"
