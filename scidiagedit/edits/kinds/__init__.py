"""One file for each kind of edit. Its `detect` finds such edits among the differences that are still open."""
