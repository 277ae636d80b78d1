"""Finds the word that a misspelt one stands for, and writes keywords the way the author does."""

from collections.abc import Iterable


def nearest(word: str, candidates: Iterable[str]) -> list[str]:
    """The candidates that are one slip of the fingers away from `word`, in order."""
    return sorted(candidate for candidate in candidates if _one_slip_apart(word, candidate))


def cased_like(model: str, keyword: str) -> str:
    """`keyword`, given in lower case, in the case of `model`."""
    if model.isupper():
        return keyword.upper()
    return keyword.capitalize() if model[:1].isupper() else keyword


def _one_slip_apart(typed: str, meant: str) -> bool:
    """One letter added, dropped or changed, or two neighbours swapped."""
    if abs(len(typed) - len(meant)) > 1 or typed == meant:
        return False
    same = 0
    while typed[same : same + 1] == meant[same : same + 1]:
        same += 1
    typed, meant = typed[same:], meant[same:]
    swapped = typed[1::-1] + typed[2:]
    return typed[1:] in (meant, meant[1:]) or meant[1:] == typed or swapped == meant
