"""Changing a maze, with no screen: shapes, undo, drafts and safe saving."""
