"""promptfoo's assertions as a suite writes them, for `import` and for a dataset's `expected_columns`."""
