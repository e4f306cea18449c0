"""Rules decide how many rows move, from tables of counts. They are pure and exact.

Everything here fixes which rows an existing ledger moves next, so a change in behaviour needs a
new `RULES_VERSION`, with the old behaviour kept for ledgers that record the old one.
"""

RULES_VERSION = 1
