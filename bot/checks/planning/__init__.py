"""Planning files, read leniently and with their positions, for the alignment and acceptance checks."""
