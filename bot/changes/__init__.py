"""What a pull request or a branch changes, whoever hosts it."""
