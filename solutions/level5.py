"""Level 5."""
