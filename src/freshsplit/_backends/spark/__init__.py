"""The back end that spreads the chunks over Spark's executors.

They run DuckDB, since Spark's own text functions differ from it in case, in Unicode forms and in
how a float prints. Spark itself only joins and sorts the rows of an export.
"""
