"""What people read: feedback, grade sheets and the class report."""
