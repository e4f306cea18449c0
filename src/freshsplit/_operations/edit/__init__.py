"""`remove`, `refresh`, `set` and `tag`."""
