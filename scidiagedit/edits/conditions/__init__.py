"""What a sentence demands of a figure. A condition is stored with its task, and is what a check runs."""
