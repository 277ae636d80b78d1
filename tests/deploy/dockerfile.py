"""deploy/Dockerfile, read as far as the checks need."""

from pathlib import Path

ROOT = Path(__file__).parents[2]


def stages():
    """For each stage its instructions, as (KEYWORD, arguments)."""
    lines = [line for line in (ROOT / "deploy/Dockerfile").read_text().splitlines() if not line.startswith("#")]
    found = []
    for line in filter(None, "\n".join(lines).replace("\\\n", "").splitlines()):
        keyword, arguments = line.split(" ", 1)
        if keyword == "FROM":
            found.append([])
        found[-1].append((keyword, arguments))
    return found
