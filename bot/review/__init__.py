"""What the bot does about a pull request, on any forge."""
