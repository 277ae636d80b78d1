from tests.fakes.databases import database, url

__all__ = ["database", "url"]
