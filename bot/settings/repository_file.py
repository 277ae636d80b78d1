"""Reading .bbj-bot.toml, and describing it to editors."""

import json
import re
import tomllib
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from bot.settings.repository import RepositoryConfig, path_patterns

_MAX_BYTES = 100_000


class BadConfig(Exception):
    """The message names the key and the cause."""

    def __init__(self, message: str, line: int = 1) -> None:
        super().__init__(message)
        self.line = line


def parse_config(content: bytes) -> RepositoryConfig:
    if len(content) > _MAX_BYTES:
        raise BadConfig(f"The file is larger than {_MAX_BYTES:,} bytes.")
    try:
        text = content.decode("utf-8-sig")
        # Strict validation takes arrays for tuples and tables for dataclasses only from JSON.
        document = json.dumps(tomllib.loads(text), default=lambda date: {"date": str(date)})
        config = TypeAdapter(RepositoryConfig).validate_json(document, strict=True)
    except UnicodeDecodeError as error:
        raise BadConfig("The file is not UTF-8, which TOML requires.") from error
    except RecursionError as error:
        raise BadConfig("The file nests too deeply.") from error
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise BadConfig(
            f"The file is not valid TOML: {error}.", int(line[1]) if line else text.rstrip().count("\n") + 1
        ) from error
    except ValidationError as error:
        problems = error.errors()
        raise BadConfig(" ".join(map(_explain, problems[:5])), _line_of(text, problems[0]["loc"])) from error
    for key, patterns in (("include", config.include), ("exclude", config.exclude)):
        try:
            path_patterns(patterns)
        except ValueError as error:
            raise BadConfig(f"`{key}`: {error}.", _line_of(text, (key,))) from error
    return config


def config_schema() -> dict[str, Any]:
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **TypeAdapter(RepositoryConfig).json_schema()}


def _explain(problem: ErrorDetails) -> str:
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    if problem["type"] == "unexpected_keyword_argument":
        return f"`{key}` is not a setting."
    return f"`{key}`: {problem['msg']}."


def _line_of(text: str, location: tuple[int | str, ...]) -> int:
    """Find each part of a dotted key at or below the line of the part before it."""
    lines = text.split("\n")
    found = 0
    for name in (part for part in location if isinstance(part, str)):
        key = re.compile(rf"""^[^#]*(?<![\w-]){re.escape(name)}["']?\s*[=.\]]""")
        found = next((index for index in range(found, len(lines)) if key.match(lines[index])), found)
    return found + 1
