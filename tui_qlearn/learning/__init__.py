"""The learners: policies, update rules and the one loop that runs them."""
