"""Settings, plans, commits and results: plain, frozen data."""
