"""Loading built models and running them: the Python side of the instance."""
