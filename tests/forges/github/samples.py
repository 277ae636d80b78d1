from bot.forges.forge import Annotation, CheckResult, InlineComment


def numbered(count):
    return "".join(f"print {line}\n" for line in range(1, count + 1))


def inline(path, start, end=None, text="Broken."):
    return InlineComment(path, path, start, end or start, None, f"{text}\n<!-- {path} {start} {end} -->")


def failure(annotations=1, **fields):
    notes = tuple(Annotation("a.bbj", n, n, 3, "error", "syntax", f"Fault {n}") for n in range(1, annotations + 1))
    return CheckResult(
        **{"conclusion": "failure", "title": "Errors", "summary": "Details", "annotations": notes} | fields
    )


def calls_to(github, method, ending):
    return sum(called == method and path.endswith(ending) for called, path in github.calls)
