"""Drawing a maze: for the panels, the picker and the editor."""
