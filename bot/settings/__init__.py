"""The operator's environment, and a repository's .bbj-bot.toml."""
