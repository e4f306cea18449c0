"""Near duplicates: hashing proposes a few pairs, and the true similarity decides."""
