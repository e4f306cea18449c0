"""`status`, `log`, `diff`, `why` and `report`."""
