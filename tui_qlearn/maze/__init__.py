"""Mazes: their text, their model and the moves they allow. Nothing here imports numba."""
