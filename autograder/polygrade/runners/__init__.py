"""Grade many submissions: on this machine's cores, on a cluster or on Gradescope."""
