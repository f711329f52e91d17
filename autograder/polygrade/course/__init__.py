"""A course's folder and settings, its masters compiled to assignments, and their editions."""
