"""What people read: feedback, tables of marks and the class report."""
