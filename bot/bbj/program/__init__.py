"""What holds across lines: labels, line numbers, the layout of classes and the pairing of blocks."""
