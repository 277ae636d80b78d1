"""A stand-in GitLab, as strict as the real one is known to be."""

from tests.fakes.gitlab.forge import FakeGitLab

__all__ = ["FakeGitLab"]
