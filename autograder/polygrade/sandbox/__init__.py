"""The untrusted side: a warm server that forks one confined IPython shell per notebook."""
