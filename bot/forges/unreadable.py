"""Why an entry of a git tree gives no content, in the same words on every forge."""

from bot.changes.tree import MAX_READ_BYTES, Unreadable

NOT_FILES = {"120000": Unreadable("it is a symbolic link"), "160000": Unreadable("it is a submodule")}  # by mode
TOO_LARGE = Unreadable(f"it is larger than {MAX_READ_BYTES // 1_000_000} MB")
