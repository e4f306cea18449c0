"""The evaluation server: HTTP in and out, around `_operations.contest`."""
