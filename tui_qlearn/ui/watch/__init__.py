"""The main screen, where the learners are watched and debugged."""
