"""A batch, from its sources to its key table. Each stage is a value that the one before gives.

`load` gives `Loaded`, `admit` gives `Admitted`, and `with_keys` gives `Keyed`.
"""
