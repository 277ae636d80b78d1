"""Written `grep`, `test` and `wc -l` commands, interpreted over a tree. Nothing is ever run."""
