"""The live room: participants report their self-checks, and the instructor watches a board."""
