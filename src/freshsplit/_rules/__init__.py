"""Rules decide how many rows move, from tables of counts. They are pure and exact.

They fix which rows an existing ledger moves next, so tests/rules/test_rules_version.py pins them.
"""

RULES_VERSION = 1
