"""Run code that the grader was not written for, here and in a real ipykernel, and compare."""
