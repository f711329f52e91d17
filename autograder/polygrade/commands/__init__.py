"""What each command does and prints. cli.py imports one only when it is run."""
