"""Puts code into the containers that documentation has round its fences."""

# For each: what comes before the fence, the prefix of the opening line, that of later lines, and what follows.
CONTAINERS = {
    "top level": ("# Title\n", "", "", ""),
    "indented a little": ("", "  ", "  ", ""),
    "opening a list item": ("", "- ", "  ", "- next\n"),
    "later in a list item": ("10. Step\n\n", "    ", "    ", ""),
    "list item with a tab": ("- Step\n\n", "\t", "\t", ""),
    "twelve lists deep": ("", "- " * 12, "  " * 12, ""),
    "quote": ("> Note\n", "> ", "> ", ""),
    "quote whose prose runs on": ("> Note\nthat\n", "> ", "> ", ""),
    "quote in a list": ("1. Step\n", "   > ", "   > ", ""),
    "list in a quote": ("", "> * ", ">   ", ""),
    "Docusaurus admonition": (":::tip\n", "", "", ":::\n"),
    "MkDocs admonition": ('!!! note "Title"\n\n    Text.\n\n', "    ", "    ", ""),
    "MkDocs tab in an admonition": ('??? tip\n    === "BBj"\n', " " * 8, " " * 8, ""),
    "tabs without blank lines": ("<Tabs>\n<TabItem value='a'>\n", "", "", "</TabItem>\n</Tabs>\n"),
    "indented tabs": ("<Tabs>\n  <TabItem>\n", "    ", "    ", "  </TabItem>\n</Tabs>\n"),
    "details": ("<details>\n<summary>More</summary>\n", "", "", "</details>\n"),
    "mdx-code-block": ("`````mdx-code-block\n<Tabs>\n", "", "", "</Tabs>\n`````\n"),
}


def page(container, code, opening="```bbj", closing="```"):
    before, first, later, after = CONTAINERS[container]
    inside = "".join(f"{later}{line}\n" if line else f"{later.rstrip()}\n" for line in (*code, closing))
    return f"{before}{first}{opening}\n{inside}{after}\nThe end.\n"
