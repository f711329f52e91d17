"""Read an assignment from source/: its notebooks as released and as graded, and its files."""
