"""The trusted side: hidden checks that question student code through a data-only proxy."""
