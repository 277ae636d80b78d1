"""A stand-in for the `bbjcpl` executable. It shares no code with the bot, and prints the formats on record.

It knows only a few faults: the patterns in its settings, unclosed strings, undefined labels, methods outside a class.
"""

import json
import os
import re
import subprocess
import sys
import time
from pathlib import Path

HOME = Path(sys.argv[0]).absolute().parent.parent  # as with the real launcher, a link to it does not work
SETTINGS = json.loads((HOME / "settings.json").read_text())


def records(source):
    lines = source.split(b"\n")
    labels = {found[1].upper() for line in lines if (found := re.match(rb"\s*(\w+):", line))}
    in_class = in_broken_method = False
    for number, line in enumerate(lines, 1):
        code = re.sub(rb"(?i)(^|;)\s*rem\b.*", b"", re.sub(rb'"[^"]*"', b"$$", line)).strip().lower()
        word = code.partition(b" ")[0]
        in_class = word in (b"class", b"interface") or (in_class and word not in (b"classend", b"interfaceend"))
        rejected = b'"' in code or any(re.search(pattern.encode(), code) for pattern in SETTINGS["rejects"])
        rejected |= (word == b"method" and not in_class) or (word == b"methodend" and in_broken_method)
        if word in (b"method", b"methodend"):
            in_broken_method = word == b"method" and rejected
        place = b"at line %d (%d): %s" % (number * 10, number, line)
        jump = re.search(rb"\bgo(?:to|sub) +([a-z_]\w*)", code)
        if rejected:
            yield b"error " + place
        elif jump and jump[1].upper() not in labels:
            yield b"error: label %s used but not defined %s" % (jump[1].upper(), place)


def compile_files(names, flags):
    for name in names:
        if not Path(name).is_file():
            yield name, b"error: Unable to open file"
            continue
        if "-N" not in flags:
            if "-X" in flags:
                yield name, b"error: bbjcpl will not overwrite source file without -F"
                continue
            Path(name).with_suffix("").write_bytes(b"<<bbj>>")
        for record in records(Path(name).read_bytes()):
            yield name, record


def main():
    flags = [argument for argument in sys.argv[1:] if argument.startswith("-")]
    names = [argument for argument in sys.argv[1:] if not argument.startswith("-")]
    names += [name for flag in flags if flag.startswith("-@") for name in Path(flag[2:]).read_text().splitlines()]
    earlier_calls = len((HOME / "calls.jsonl").read_text().splitlines())
    fault = SETTINGS["fault"] if earlier_calls >= SETTINGS["good_calls"] else None
    child = subprocess.Popen([sys.executable, "-c", "import time; time.sleep(60)"]) if fault == "hang" else None
    call = {
        "flags": flags,
        "files": {name: Path(name).read_text("utf-8", "surrogateescape") for name in names if Path(name).is_file()},
        "folder": str(Path.cwd()),
        "environment": dict(os.environ),
        "child": child and child.pid,
    }
    with (HOME / "calls.jsonl").open("a") as log:
        print(json.dumps(call), file=log)
    if child or not names:
        time.sleep(60)
    if fault == "crash":
        sys.exit(134)
    if fault == "noise":
        print("Licence server not found at /srv/licences", file=sys.stderr, flush=True)
    if fault != "silence":
        for name, record in compile_files(names, flags):
            sys.stderr.buffer.write(name.encode() + b": " + record + b"\n")


if __name__ == "__main__":
    main()
