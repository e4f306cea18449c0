"""DuckDB, and the expressions in which cells are compared. It knows nothing of ledgers."""
