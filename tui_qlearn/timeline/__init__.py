"""Time travel: checkpoints, events, breakpoints and saved runs."""
