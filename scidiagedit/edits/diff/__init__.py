"""The one scene diff."""
