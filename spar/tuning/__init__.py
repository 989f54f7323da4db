"""The parts of `spar tune`. `search` and `plot` need the libraries of the extra `tuning`."""
