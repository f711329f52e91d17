"""What a course stores: attempts, marks, deadlines and their history."""
