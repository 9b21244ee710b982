"""Boxes, outlines, colours and the comparison of pictures. Pure functions."""
