"""A repository's settings: obeyed from the base branch, and only validated where a change edits them."""

from dataclasses import dataclass

from bot.changes.change import Change
from bot.changes.tree import Tree, Unreadable
from bot.report import Finding
from bot.settings.repository import CONFIG_PATH, RepositoryConfig
from bot.settings.repository_file import BadConfig, parse_config


@dataclass(frozen=True)
class Settings:
    config: RepositoryConfig
    fault: Finding | None = None


async def read_settings(tree: Tree) -> Settings:
    content = await tree.read(CONFIG_PATH)
    if isinstance(content, Unreadable):
        return _broken(f"The file cannot be read: {content.reason}", 1)
    try:
        return Settings(RepositoryConfig() if content is None else parse_config(content))
    except BadConfig as error:
        return _broken(str(error), error.line)


def edits_settings(change: Change) -> bool:
    return any(CONFIG_PATH in (file.path, file.old_path) for file in change.files)


def _broken(message: str, line: int) -> Settings:
    fault = Finding("code", "invalid-settings", "error", CONFIG_PATH, line, line, 1, message, subject=message)
    # The file may have been meant to keep the code from the model.
    return Settings(RepositoryConfig(model=False), fault)
