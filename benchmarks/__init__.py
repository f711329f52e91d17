"""Time polygrade against its peers: python -m benchmarks --help."""
