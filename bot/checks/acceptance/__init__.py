"""Do the criteria of a task that is claimed done hold?"""
