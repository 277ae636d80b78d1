"""Every rule of the built-in checker, with its summary."""

_ERRORS = {
    "syntax": "The line does not follow BBj's grammar",
    "unclosed-string": "A string has no closing quote",
    "unclosed-bracket": "A parenthesis or bracket is never closed",
    "extra-bracket": "A closing parenthesis or bracket closes nothing",
    "string-escape": "A quote inside a string is escaped with a backslash, or not at all",
    "string-quotes": "Text is in single quotes or backticks",
    "pasted-character": "A typographic quote, dash or space came in with pasted text",
    "hex-string": "A hex string holds a character that is no hex digit",
    "rem-separator": "A comment follows a statement with no semicolon between them",
    "foreign-comment": "A comment is written as in another language",
    "foreign-operator": "An operator comes from another language",
    "foreign-statement": "A statement comes from another language",
    "statement-separator": "A semicolon, colon or comma is missing or misplaced",
    "continuation": "A statement runs over several lines without a colon in the first column",
    "misspelt-keyword": "A keyword or built-in function is misspelt",
    "unknown-statement": "A statement starts with a word that is no verb",
    "bare-expression": "A value or function call stands alone as a statement",
    "assignment-target": "Something that is no variable is given a value",
    "unknown-function": "A function is neither built in nor named FN…",
    "argument-count": "A built-in function has too few or too many arguments",
    "array-brackets": "An array is subscripted with parentheses",
    "type-mismatch": "A string stands where a number is needed, or the reverse",
    "string-method": "A method is called on a plain string",
    "reserved-word": "A reserved word names a variable or a label",
    "else-if": "ELSEIF, or an ELSE after its IF has ended",
    "label-name": "A label is made of digits",
    "undefined-label": "A label is used but never defined",
    "line-number": "A line number is too large, or stands in a program without line numbers",
    "function-name": "The name of a user function does not start with FN",
    "use-statement": "USE lacks a full class name, or shares its line",
    "access-level": "A class, field or method has no access level",
    "return-type": "A method that is no constructor has no return type",
    "field-suffix": "A field that holds an object has no ! suffix",
    "duplicate-field": "A class has two fields of one name",
    "member-access": "A class's own field or method is not reached with #",
    "outside-class": "A method or field is declared outside any class",
    "missing-methodend": "A method has no METHODEND",
    "missing-classend": "A class has no CLASSEND, or an interface no INTERFACEEND",
}

# The compiler accepts these, or no verdict of it is on record.
_WARNINGS = {
    "unclosed-block": "A block is never closed",
    "stray-closer": "A closing keyword has no block to close",
    "else-if-chain": "ELSE IF is written as if it were a further branch",
    "undefined-function": "A user function is called but never defined",
    "line-order": "Line numbers are out of order",
    "import-statement": "IMPORT stands where USE is meant",
    "method-return": "A method returns its value with RETURN rather than METHODRET",
    "default-label": "default: in a SWITCH is a label, not CASE DEFAULT",
}

RULES = _ERRORS | _WARNINGS
WARNINGS = frozenset(_WARNINGS)
