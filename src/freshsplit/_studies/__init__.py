"""Studies, built on the ledger."""
