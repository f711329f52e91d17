"""What a course stores: marks in nbgrader's gradebook, their history and deadlines."""
