"""The pages that an operator opens in a browser."""
