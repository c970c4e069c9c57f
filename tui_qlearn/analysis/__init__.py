"""Judging a learner: exact values, its greedy route, and why it fails."""
