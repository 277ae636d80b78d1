"""Amounts as people write them: `at least 2`, `no more than ten`, `3 or more`, `between 2 and 5`."""

import math
import re
from dataclasses import dataclass

_SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_WORDS = {word: number for number, word in enumerate(_SMALL)} | {"twenty": 20, "thirty": 30, "forty": 40, "fifty": 50}
_NUMBER = rf"(?:[0-9]{{1,3}}(?:,[0-9]{{3}}){{1,2}}|[0-9]{{1,9}}|(?:{'|'.join(_WORDS)})\b)"
_AT_LEAST = r"at least|no fewer than|no less than|a minimum of|minimum|min|>=|≥"
_AT_MOST = (
    r"at most|not? more than|no longer than|(?:does|do|must|should) not exceed|up to|within|a maximum of|maximum|max"
    r"|<=|≤"
)
_ABOVE = r"more than|greater than|longer than|over|>"
_BELOW = r"fewer than|less than|shorter than|under|below|<"

AMOUNT = (
    rf"(?a:between {_NUMBER} and {_NUMBER}|{_NUMBER} ?(?:-|–|to) ?{_NUMBER}|{_NUMBER}(?:\+| or (?:more|fewer|less))"
    rf"|(?:(?:{_AT_LEAST}|{_AT_MOST}|{_ABOVE}|{_BELOW}|exactly|only|==?) ?)?{_NUMBER}|no|a single)"
)


@dataclass(frozen=True, slots=True)
class Amount:
    least: int
    most: float = math.inf

    def admits(self, low: int, high: float | None = None) -> bool | None:
        """Judge a count that is only known to lie from `low` to `high`. None if that leaves it open."""
        high = low if high is None else high
        if self.least <= low and high <= self.most:
            return True
        return False if high < self.least or low > self.most else None

    def __str__(self) -> str:
        if self.most == math.inf:
            return f"at least {self.least:,}"
        if self.least == self.most:
            return f"exactly {self.least:,}" if self.least else "none"
        return f"{self.least:,} to {self.most:,}" if self.least else f"at most {self.most:,}"


NONE = Amount(0, 0)
SOME = Amount(1)


def read_amount(words: str) -> Amount:
    """Read text that AMOUNT matches."""
    words = words.lower()
    numbers = [_WORDS[n] if n in _WORDS else int(n.replace(",", "")) for n in re.findall(_NUMBER, words)]
    if not numbers:
        return Amount(1, 1) if words == "a single" else NONE
    first, last = numbers[0], numbers[-1]
    if re.match(_AT_LEAST, words) or words.endswith(("+", "or more")):
        return Amount(first)
    if re.match(_AT_MOST, words) or words.endswith(("or fewer", "or less")):
        return Amount(0, first)
    if re.match(_ABOVE, words):
        return Amount(first + 1)
    return Amount(0, first - 1) if re.match(_BELOW, words) else Amount(first, last)
