"""A JSON object that a person or an agent wrote."""

from collections.abc import Mapping


class Fields:
    """Reads a JSON object leniently, and notes each field that it cannot make sense of."""

    def __init__(self, values: Mapping[str, object]) -> None:
        self.values = values
        self.malformed: dict[str, None] = {}

    def text(self, key: str) -> str:
        value = self.values.get(key)
        if isinstance(value, str) or type(value) is int:
            return str(value).strip()
        if value is not None:
            self.malformed[key] = None
        return ""

    def texts(self, key: str) -> tuple[str, ...]:
        value = self.values.get(key)
        items = value if isinstance(value, list) else [] if value is None else [value]
        if not all(isinstance(item, str) for item in items):
            self.malformed[key] = None
        return tuple(item for item in items if isinstance(item, str) and item.strip())

    def flag(self, key: str) -> bool | None:
        value = self.values.get(key)
        flag = {"true": True, "false": False}.get(str(value).lower())
        if flag is None and value is not None:
            self.malformed[key] = None
        return flag
