"""Statements from other languages: the ones that BBj spells differently, and the ones that it lacks."""

from bot.bbj.lexer import COMMENT, END, is_name, is_plain_name
from bot.bbj.mistakes.scene import Mistake, Scene
from bot.bbj.parser.cursor import STATEMENT_ENDS

_RULE = "foreign-statement"

_SPELLINGS = {
    "endif": "end if, ifend, if end, end_if",
    "wend": "end while, endwhile, whileend, while end, end_while",
    "next": "end for, endfor, forend",
    "swend": "end switch, end select, endswitch, endselect, switchend, switch end, end case, endcase, esac",
    "fnend": "end def, enddef, defend, end fn, endfn, fn end",
    "methodend": "end method, endmethod, method end, end_method, method_end",
    "classend": "end class, endclass, class end, end_class, class_end",
    "interfaceend": "end interface, endinterface, interface end",
    "methodret": "methodreturn, method return, method ret",
    "goto": "go to",
    "gosub": "go sub",
    "exitto": "exit to",
    "seterr": "set err, set error, seterror, onerror goto",
    "break": "exit for, exit while, exit do, exit loop",
    "continue": "continue for, continue while, continue do",
    "switch": "select case",
    "case default": "case else, default case, default, otherwise",
    "while": "do while",
    "print": "println, echo, puts, writeln",
    "process_events": "process events, processevents, process_event",
    "wait": "sleep",
}
_EQUIVALENTS = {foreign: own for own, all_ in _SPELLINGS.items() for foreign in all_.split(", ")}

_CAVEATS = {"wait": " It counts in seconds.", "switch": " Each `CASE` runs on into the next unless `BREAK` ends it."}

_ROUTINES = "write a method, a `DEF FN` function, or a label that `GOSUB` reaches"
_ERRORS = "catch errors with `SETERR label`, or `ERR=label` on the statement"
_LOOPS = "loop with `WHILE` … `WEND` or `REPEAT` … `UNTIL`"
_ADVICE = {
    **dict.fromkeys(("try", "catch", "finally", "except", "endtry", "end try", "on error", "resume"), _ERRORS),
    **dict.fromkeys(("function", "sub", "func", "procedure", "end function", "end sub", "exit sub"), _ROUTINES),
    **dict.fromkeys(("do", "loop", "end do", "enddo", "done"), _LOOPS),
    **dict.fromkeys(("for each", "foreach"), "count with `FOR i=0 TO v!.size()-1`, or use an iterator with `WHILE`"),
    **dict.fromkeys(("include", "require", "using", "package"), "name each class with `USE`"),
    "raise": "raise an error with `THROW message, number`",
    "throw new": "raise an error with `THROW message, number`",
    "printf": 'print with `PRINT`, and format a number with a mask: `PRINT n:"##0.00"`',
    "cls": "clear the screen with `PRINT 'CS'`",
    "pass": "a block may be empty",
    "const": "assign a variable, or declare a `STATIC` field",
    "enum": "declare `STATIC` fields in a class",
    "option explicit": "`DECLARE` gives a variable a type",
}

CLOSERS = {
    "if": "endif",
    "while": "wend",
    "for": "next",
    "switch": "swend",
    "def": "fnend",
    "method": "methodend",
    "class": "classend",
    "interface": "interfaceend",
}
_OPENERS = ("if", "else", "while", "for", "switch", "case", "def", "method", "class", "interface")


def other_spelling(scene: Scene) -> Mistake | None:
    """`end if`, `go to` and their like, at the start of a statement or where one should have ended."""
    reached = scene.fault.reached
    for at in sorted({scene.first, reached - 1, reached}):
        for length in (2, 1):
            own = _EQUIVALENTS.get(_phrase(scene, at, length))
            if own and at >= scene.first and _fits(scene, at, own, at + length):
                message = f"BBj has no `{_phrase(scene, at, length).upper()}`; write `{own.upper()}`."
                mistake = scene.mistake(at, _RULE, message + _CAVEATS.get(own, ""), scene.respell(at, own, at + length))
                return mistake._replace(tentative=own in _CAVEATS)
    return None


def _phrase(scene: Scene, at: int, length: int) -> str:
    return " ".join(scene.word(at + ahead) for ahead in range(length))


def _fits(scene: Scene, at: int, own: str, following: int) -> bool:
    if at != scene.first and own not in ("endif", "goto", "gosub"):
        return False
    return scene.word(following) not in ("=", ".", "[")


def else_if(scene: Scene) -> Mistake | None:
    for at in (scene.first, scene.fault.reached):
        if scene.word(at) in ("elseif", "elif", "elsif", "else_if") and scene.word(at + 1) != "=":
            message = "BBj has no {found}; write `ELSE`, then a nested `IF` with an `ENDIF` of its own."
            return scene.mistake(at, "else-if", message, scene.respell(at, "else if"))
    return None


def closing_word(scene: Scene) -> Mistake | None:
    """`}`, `loop` and `end function`, which mean whatever closes the open block."""
    at, closer = scene.first, CLOSERS.get(scene.block)
    if scene.word(at) == "}":
        message = "BBj has no braces; a block ends with a word such as `ENDIF`, `WEND` or `METHODEND`."
        if scene.word(at + 1) in ("else", "elseif") and scene.block == "if":
            return scene.mistake(at, _RULE, message, scene.remove(at))
        is_alone = closer and scene.word(at + 1) in (*STATEMENT_ENDS, "/")
        return scene.mistake(
            at, _RULE, message, *([scene.replace(at, scene.keyword(closer))] if closer and is_alone else [])
        )
    length = 2 if scene.word(at) == "end" else 1
    name = scene.word(at + length - 1)
    fitting = {"loop": ("while",), "done": ("while", "for"), "function": ("def", "method"), "sub": ("method",)}
    is_closing = length == 2 or name in ("loop", "done")
    if closer and is_closing and scene.block in fitting.get(name, ()) and scene.word(at + length) in STATEMENT_ENDS:
        message = f"BBj has no `{_phrase(scene, at, length).upper()}`; this block ends with `{closer.upper()}`."
        return scene.mistake(at, _RULE, message, scene.respell(at, closer, at + length))
    return None


def block_opener(scene: Scene) -> Mistake | None:
    """A `{`, `:`, `do` or `then` at the end of a block's first line."""
    at = scene.fault.reached
    word = scene.word(at)
    opener = scene.word(scene.first) if at > scene.first else scene.word(_line_opener(scene))
    if word == "{" and scene.word(at + 1) in (END, COMMENT, "/"):
        message = (
            "BBj has no braces; a block runs from its first line to a word such as `ENDIF`, `WEND` or `METHODEND`."
        )
        return scene.mistake(at, _RULE, message, *([scene.remove(at)] if opener in _OPENERS and at else []))
    if word in ("do", "then") and opener in ("while", "for", "switch", "case") and scene.word(at + 1) in STATEMENT_ENDS:
        return scene.mistake(at, _RULE, f"`{opener.upper()}` takes no {{found}}.", scene.remove(at))
    if (
        word != ":"
        or opener not in _OPENERS
        or not (scene.ends_value(at - 1) or scene.word(at - 1) in ("else", "then"))
    ):
        return None
    message = f"`{opener.upper()}` takes no colon."
    if scene.word(at + 1) != END:
        separator = ";" if opener in ("case", "for", "while") else " " + scene.keyword("then") if opener == "if" else ""
        return scene.mistake(at, _RULE, message, scene.replace(at, separator)) if opener in ("case", "if") else None
    # Python's blocks end with their indentation, so dropping the colon alone would let them run on.
    closers = {"else": ("endif", "fi"), "if": ("endif", "fi")}.get(opener, (CLOSERS.get(opener, "case"),))
    if any(closer in scene.survey.places for closer in closers):
        return scene.mistake(at, _RULE, message, scene.remove(at))
    message += f" Its block ends with `{closers[0].upper()}`, not with the indentation."
    return scene.mistake(at, _RULE, message, scene.remove(at))._replace(tentative=True)


def _line_opener(scene: Scene) -> int:
    """The `IF` or `ELSE` that the faulty statement is a branch of."""
    return next((at for at in range(scene.first, -1, -1) if scene.word(at) in ("if", "else")), scene.first)


def foreign_loop(scene: Scene) -> Mistake | None:
    at = scene.first
    if scene.word(at) != "for":
        return None
    words = [scene.word(own) for own in range(at, len(scene.spans))]
    if scene.word(at + 1) == "(" and ";" in words:
        message = (
            "BBj has no C-style `FOR`; write `FOR i=first TO last` … `NEXT`, or a `WHILE` if it may not run at all."
        )
    elif ("in" in words or ":" in words[:-1]) and "to" not in words:
        message = f"BBj has no `FOR` over a collection; {_ADVICE['for each']}."
    elif "downto" in words:
        message = "BBj has no `DOWNTO`; write `FOR i=10 TO 1 STEP -1`."
    else:
        return None
    return scene.mistake(at, _RULE, message)


def missing_statement(scene: Scene) -> Mistake | None:
    at = scene.first
    for length in (2, 1):
        phrase = _phrase(scene, at, length)
        if phrase in _ADVICE and scene.word(at + length) not in ("=", "."):
            return scene.mistake(at, _RULE, f"BBj has no `{phrase.upper()}`; {_ADVICE[phrase]}.")
    if scene.word(at) in ("var", "local", "set", "val") and is_name(scene.word(at + 1)) and scene.word(at + 2) == "=":
        return scene.mistake(at, _RULE, "BBj has no {found}; a variable is simply assigned.", scene.remove(at))
    if scene.word(at) in ("dim", "declare", "field") and any(scene.word(own) == "as" for own in range(at, scene.last)):
        message = "BBj has no `AS`; a variable's suffix gives its type, and `DECLARE Type name!` an object's class."
        return scene.mistake(at, _RULE, message)
    if scene.word(at) == "@" and is_plain_name(scene.word(at + 1)):
        return scene.mistake(at, _RULE, "BBj has no annotations; leave the line out, or make it a `REM`.")
    return None
