"""Reads the corpus folder that the checker's benchmarks take as their argument."""

from collections.abc import Iterator
from pathlib import Path

from bot.bbj.compiler import Kind, Snippet

_KINDS = {".cdf": Kind.CALLPOINT, ".src": Kind.INCLUDE}


def snippets(corpus: Path, *folders: str) -> Iterator[tuple[str, Snippet]]:
    """Each file under these folders of the corpus, by its path below them."""
    for folder in folders:
        for path in sorted((corpus / folder).rglob("*")):
            if path.is_file():
                text = path.read_bytes().decode("utf-8-sig", "surrogateescape").replace("\r\n", "\n")
                name = path.relative_to(corpus / folder).as_posix()
                yield name, Snippet(text, _KINDS.get(path.suffix.lower(), Kind.PROGRAM))
