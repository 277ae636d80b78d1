"""The routes of the stand-in GitHub."""
