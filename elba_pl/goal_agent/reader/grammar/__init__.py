"""Draws labelled sentences from the rules in this folder."""
