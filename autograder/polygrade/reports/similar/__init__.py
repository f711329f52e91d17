"""Find the pairs of submissions that share what independent students rarely do."""
