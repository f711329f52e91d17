"""Find wrong answers that get full marks, by changing the reference in one place."""
