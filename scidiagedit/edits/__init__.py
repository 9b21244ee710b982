"""What differs between two scenes, in words, and the checks that follow from it."""
