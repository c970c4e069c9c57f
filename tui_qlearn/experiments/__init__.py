"""Learning with no screen: many seeds, sweeps and lessons."""
