"""The BBj language alone: lexer, parser, outline, repairs and the compilers."""
