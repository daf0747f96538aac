"""Invented rooms and scripted games, in TEACh's file format."""
