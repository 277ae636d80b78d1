"""Does a planned subtask follow its task and story?"""
