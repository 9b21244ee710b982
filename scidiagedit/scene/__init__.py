"""A figure read into labels, shapes, connectors and panels."""
