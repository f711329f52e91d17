"""From what was handed in to a notebook that is fit to run."""
