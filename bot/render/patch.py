"""A file's fixes as a patch for `git apply` or `patch -p1`."""

import os
from difflib import diff_bytes, unified_diff
from io import BytesIO

from bot.render.terminal import printable

_PLAIN_IN_NAMES = frozenset(range(0x20, 0x100)) - frozenset(b'"\\\x7f')
_COLOURS = {"+": "32", "-": "31", "@": "36"}


def patch(path: str, old: bytes, new: bytes) -> bytes:
    names = _name(f"a/{path}"), _name(f"b/{path}")
    # A tab tells `patch` where a name with spaces ends, and BytesIO ends lines at LF alone, as git does.
    old_name, new_name = (name + b"\t" if b" " in name else name for name in names)
    lines = diff_bytes(unified_diff, list(BytesIO(old)), list(BytesIO(new)), old_name, new_name)
    body = b"".join(line if line.endswith(b"\n") else line + b"\n\\ No newline at end of file\n" for line in lines)
    return body and b"diff --git %s %s\n" % names + body


def patch_for_terminal(content: bytes, *, colour: bool) -> str:
    """To be read and not applied: control characters are spelt out."""
    shown = []
    for line in content.decode(errors="surrogateescape").split("\n")[:-1]:
        text = "\t".join(map(printable, line.removesuffix("\r").split("\t")))
        code = _COLOURS.get(text[:1]) if colour else None
        shown.append(f"\x1b[{code}m{text}\x1b[0m\n" if code else f"{text}\n")
    return "".join(shown)


def _name(path: str) -> bytes:
    name = os.fsencode(path)
    if _PLAIN_IN_NAMES.issuperset(name):
        return name
    return b'"%s"' % b"".join(bytes([byte]) if byte in _PLAIN_IN_NAMES else b"\\%03o" % byte for byte in name)
