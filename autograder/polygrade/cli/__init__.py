"""The command line: what each command takes and prints."""

from polygrade.cli.app import main

__all__ = ["main"]
