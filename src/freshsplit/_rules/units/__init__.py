"""Place whole units as near as they can come to a plan for free rows.

`table` reads the counts, `goal` says what near means, `deal` draws a fair start, and `search`
improves on it. Where units are single rows of one class each, the plan is met as it stands.
"""
