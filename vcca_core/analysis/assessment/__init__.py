"""Whether two views are related, how well a model captures that, and in which columns.

`pipeline.assess_views` does the work, and `result.Assessment` holds what it found.
"""
