"""Changing an SVG by the objects of its scene, for the `agent` and `rules` editors."""
