"""`init`, `add` and `split`. The steps that they share are in `intake`."""
