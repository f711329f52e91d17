"""Plumbing: files, zips, forks, the terminal and the installed software."""
