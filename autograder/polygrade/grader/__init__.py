"""From one student's files to their marks. It knows no course and no database."""
