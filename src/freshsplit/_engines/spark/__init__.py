"""The Spark engine.

Spark joins, counts and sorts. Whatever is worked out from one row alone, such as a text form or a
draw, the executors leave to the embedded engine's own expressions, so the two cannot disagree.
"""
