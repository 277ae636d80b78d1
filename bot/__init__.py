"""Reviews BBj code and its planning files on GitHub and GitLab."""
