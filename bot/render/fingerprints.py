"""Names for findings that last from one run to the next."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable, Sequence

from bot.report import Finding


def fingerprints(findings: Sequence[Finding]) -> list[str]:
    """Without line numbers, so that an edit higher up does not make a finding look new."""
    return numbered_digests((finding.path, *finding.identity) for finding in findings)


def numbered_digests(keys: Iterable[tuple[str, ...]]) -> list[str]:
    """Equal keys are told apart by their order."""
    seen: Counter[tuple[str, ...]] = Counter()
    digests = []
    for key in keys:
        seen[key] += 1
        digests.append(hashlib.sha256(json.dumps([*key, seen[key]]).encode()).hexdigest())
    return digests
