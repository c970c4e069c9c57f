"""The maze editor's screen."""
