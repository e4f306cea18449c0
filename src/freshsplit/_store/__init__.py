"""The ledger on disk. docs/format.md specifies it."""
