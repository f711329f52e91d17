"""Read what learning platforms give, and write what they take back."""
