"""From a submission to its marks, on one core, on all of them or on a cluster."""
