"""Training data of any shape and size, as a stream of rows; and a copy of it without some.

A format is a file here with `read` and `copy`, as in `Format`, and a line in `shards._FORMATS`.
"""
