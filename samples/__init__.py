"""A synthetic class for level 2, to try the grader on."""
