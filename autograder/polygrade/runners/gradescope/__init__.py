"""An autograder zip for Gradescope, and what runs inside its container."""
