"""The placer. It sees keys alone, whichever back end made them, and spills them to the disk.

The rules say how many rows move, and this says which. `batch`, `edits` and `removal` are the ways
in, and each ends in a `Placement`.
"""
