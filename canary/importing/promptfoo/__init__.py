"""A promptfoo project as a suite."""
