"""Mistakes as people and language models make them: mended where one reading is plausible, and else explained."""

import pytest

from bot.bbj.builtin import check
from bot.bbj.compiler import Snippet
from tests.bbj.checking import findings, in_class, in_method, repaired

OPERATORS = [
    ('if a$!="x" then stop', 'if a$<>"x" then stop'),
    ("if x! != null() then stop", "if x! <> null() then stop"),
    ("n=1\nif n!==3 then stop", "n=1\nif n<>3 then stop"),
    ("if a => b or a =< c then stop", "if a >= b or a <= c then stop"),
    ("IF A=1&&B=2||C THEN STOP", "IF A=1 AND B=2 OR C THEN STOP"),
    ("if a || (b && c) then stop", "if a or (b and c) then stop"),
    ("n -= a+b", "n = n - (a+b)"),
    ("n*=a/b", "n=n*(a/b)"),
    ('#text$ += "a"+b$ // more', '#text$ = #text$ + "a"+b$; rem more'),
    ("sums[i]++", "sums[i] = sums[i] + 1"),
    ("if a then --n", "if a then n = n - 1"),
    ("if i % 2 == 0 then stop", "if mod(i,2) = 0 then stop"),
    ("if i%2=0 then stop", "if mod(i,2)=0 then stop"),
    ("x = 1+a*b MOD c+1", "x = 1+MOD(a*b,c)+1"),
    ('x$ = a$ & "b" & c$', 'x$ = a$ + "b" + c$'),
    ('x! = n > 5 ? "big" : "small"', 'x! = iff(n > 5, "big", "small")'),
    ("v!.add(a=1 ? 2 : 3, 4)", "v!.add(iff(a=1, 2, 3), 4)"),
    ("if not done then stop", "if !done then stop"),
    ("if not a = b and c then stop", "if !(a = b) and c then stop"),
    ("if not(v!.isEmpty()) then stop", "if !(v!.isEmpty()) then stop"),
    ("if x! is not null then stop", "if x! <> null() then stop"),
    ("x = a ** 2", "x = a ^ 2"),
    ("x := 2", "x = 2"),
    ("b! = (BBjButton) c!.get(1)", "b! = cast(BBjButton, c!.get(1))"),
]
COMMENTS = [
    ("  // it's a \"note", "  rem it's a \"note"),
    ("PRINT\n# note", "PRINT\nREM note"),
    ("x = 1 ' it's one", "x = 1; rem it's one"),
    ("x = 1 ! one", "x = 1; rem one"),
    ("x = 1;// one", "x = 1; rem one"),
    ("x = 1 /* one */", "x = 1; rem one"),
    ("-- note", "rem note"),
    ("  /**\n   * Adds.\n   */", "  rem /**\n  rem  * Adds.\n  rem  */"),
    ("x=1   REM why", "x=1;   REM why"),
    ("x=1 : rem why", "x=1 ; rem why"),
    ("done: ; rem why", "done: rem why"),
    ("rme this is a note", "rem this is a note"),
]
STRINGS = [
    ('print "Hello, world', 'print "Hello, world"'),
    ('v!.put("a, "b")', 'v!.put("a", "b")'),
    ('y$="a"\nx$="Name: +y$', 'y$="a"\nx$="Name: "+y$'),
    ('y$="a"\nx$ = "Name:  + y$', 'y$="a"\nx$ = "Name: " + y$'),
    ('if a$="Y then stop', 'if a$="Y" then stop'),
    ('x$=Done"', 'x$="Done"'),
    ('x$="done""', 'x$="done"'),
    ("v!.add(\"done')", 'v!.add("done")'),
    ("print “it’s” + “b” rem “c”", 'print "it’s" + "b"; rem “c”'),
    ('print "a”', 'print "a"'),
    ("print \udc93caf\udce9\udc94", 'print "caf\udce9"'),
    ("x\u200b = 1 – 2", "x = 1 - 2"),
    ("v!.put('a b','c')", 'v!.put("a b","c")'),
    ("print 'CS','say \"hi\"'", 'print \'CS\',"say ""hi"""'),
    ("print `hi`", 'print "hi"'),
    ('x$ = "C:\\" + "say \\"hi\\" now"', 'x$ = "C:\\" + "say ""hi"" now"'),
    ('print "say "hi" now"', 'print "say ""hi"" now"'),
]
BRACKETS = [
    ("if len(cvs(a$,2)>0 then stop", "if len(cvs(a$,2))>0 then stop"),
    ("x=len(cvs(a$,2", "x=len(cvs(a$,2))"),
    ('x$=stbl("A",err=*next', 'x$=stbl("A",err=*next)'),
    ("v!.add(m!.get(1),2)\nv!.add(m!.get(3,4)", "v!.add(m!.get(1),2)\nv!.add(m!.get(3),4)"),
    ("v!.add(m!.getName()", "v!.add(m!.getName())"),
    ("v!.add(a))", "v!.add(a)"),
    ("sums[[1]=2", "sums[1]=2"),
    ("sums[1)=2", "sums[1]=2"),
    ("dim a(9)\na(1)=a(2)", "dim a[9]\na[1]=a[2]"),
]
STATEMENTS = [
    ("IF a\nEND IF", "IF a\nENDIF"),
    ("if a then b=1 end if", "if a then b=1 endif"),
    ("Go To done\ndone:", "Goto done\ndone:"),
    ("do while a\nexit while\nloop", "while a\nbreak\nwend"),
    ("switch n\ncase 1: print\ncase else\nend switch", "switch n\ncase 1; print\ncase default\nswend"),
    ("while a do\nwend", "while a\nwend"),
    ("if a:\nprint\nelse:\nprint\nendif", "if a\nprint\nelse\nprint\nendif"),
    ("if (a) {\n} else if (b) {\n} else {\n}", "if (a)\nelse\nif (b)\nelse\nendif\nendif"),
    ("if a\n elseif b\n elif c\n else\n fi", "if a\n else\n if b\n else\n if c\n else\n fi\n fi\n fi"),
    ("if a\nelseif b\nfi\nfi", "if a\nelse\nif b\nfi\nfi"),
    ("if a then x=1 elseif b then x=2", "if a then x=1 else if b then x=2"),
    ("if a then x=1\nelse if b then x=2", "if a then x=1\n: else if b then x=2"),
    ('print "a"; n; b$', 'print "a", n, b$'),
    ('print "a" : print "b"', 'print "a" ; print "b"'),
    ('print("a", n)', 'print "a", n'),
    ("x=1 y=2", "x=1; y=2"),
    ('b$="b"\nx$="a" b$\nprint "a"', 'b$="b"\nx$="a" + b$\nprint "a"'),
    ("var n = 5", "n = 5"),
    ('String s = "a"\nprint s', 's$ = "a"\nprint s$'),
    ("  declare BBjVector v! = new BBjVector", "  declare BBjVector v!\n  v! = new BBjVector()"),
    ("m! = new HashMap<String, List<String>>()", "m! = new HashMap()"),
    ('v!setText("a")', 'v!.setText("a")'),
    ("close 1", "close (1)"),
    ('open(1)"f",err=*next', 'open(1,err=*next)"f"'),
    ("gosub work()\nwork:", "gosub work\nwork:"),
    ('x$ = "a" + _\n  "b"', 'x$ = "a" + \n:  "b"'),
    ('x$ = "a"\n  + "b"', 'x$ = "a"\n:  + "b"'),
    ('call "a",\n  :b$', 'call "a",\n:  b$'),
    ("if a and\n  b=2 then stop", "if a and\n:  b=2 then stop"),
]
NAMES = [
    ("if a thne stop", "if a then stop"),
    ("if a then then stop", "if a then stop"),
    ("FOR i=1 OT 3\nNXET i", "FOR i=1 TO 3\nNEXT i"),
    ("while a\nwnd", "while a\nwend"),
    ("x=num(a$,err=*nxt)", "x=num(a$,err=*next)"),
    ("x=num(a$,err=next)", "x=num(a$,err=*next)"),
    ("x=num(a$,err=*done)\ndone:", "x=num(a$,err=done)\ndone:"),
    ("goto dnoe; gosub wrok\nDone:\nwork:", "goto Done; gosub work\nDone:\nwork:"),
    ("gosub work\ngosub work\nwrok:", "gosub work\ngosub work\nwork:"),
    ("gosub work\nwork\nreturn", "gosub work\nwork:\nreturn"),
    ('title$="a"\ntitle = "b"', 'title$="a"\ntitle$ = "b"'),
    ('n=1\nprint "n=" + n + "!"', 'n=1\nprint "n=" + str(n) + "!"'),
    ("x = int(text$) + val(text$)", "x = num(text$) + num(text$)"),
    ("x$ = UCASE$(a$)", "x$ = CVS(a$,4)"),
    ("list = 3\nprint list, v!.list", "list_value = 3\nprint list_value, v!.list"),
    ("goto begin\nbegin:", "goto begin_here\nbegin_here:"),
]
CLASSES = [
    (
        "public class Box {\nprivate String s!\npublic static void f() {\n}\n}",
        "class public Box\nfield private String s!\nmethod public static void f()\nmethodend\nclassend",
    ),
    (in_class("method static public void f()", "end method"), in_class("method public static void f()", "methodend")),
    (in_method("pack()", "x=pack()+1", "super()"), in_method("#pack()", "x=#pack()+1", "#super!()")),
    ("interface public I\nmethod void f()\nclassend", "interface public I\nmethod public void f()\ninterfaceend"),
    (
        in_class("  METHOD PUBLIC Box()", "    rem own", "", "  rem next", "  method public void f()", "  methodend"),
        in_class(
            "  METHOD PUBLIC Box()",
            "    rem own",
            "  METHODEND",
            "",
            "  rem next",
            "  method public void f()",
            "  methodend",
        ),
    ),
    (
        "class public Box\n  method public Box()\n  methodend\nb! = new Box()",
        "class public Box\n  method public Box()\n  methodend\nclassend\nb! = new Box()",
    ),
    (
        in_class("field public String s", "method public Box()", "print #s", "methodend"),
        in_class("field public String s!", "method public Box()", "print #s!", "methodend"),
    ),
    (in_class("field public BBjNuber n"), in_class("field public BBjNumber n")),
]
SEVERAL = [
    ("if a == 1 && len(b$ > 0 then n++ rem note", "if a = 1 and len(b$) > 0 then n = n + 1; rem note"),
    ('pritn "abc', 'print "abc"'),
    ("if a == 1 goto dnoe // out\ndone:", "if a = 1 goto done; rem out\ndone:"),
    ("0010 if a == 1\n0010: && b then stop", "0010 if a = 1\n0010: and b then stop"),
]


@pytest.mark.parametrize(
    ("wrong", "right"), [*OPERATORS, *COMMENTS, *STRINGS, *BRACKETS, *STATEMENTS, *NAMES, *CLASSES, *SEVERAL], ids=ascii
)
def test_mends(wrong, right):
    assert check(Snippet(wrong)).errors
    assert repaired(wrong) == right
    assert findings(right) == []


@pytest.mark.parametrize(
    ("wrong", "lesson"),
    [
        ("if a || b && c then stop", "add parentheses"),
        ("if a=1 & b=2 then stop", "conditions with `AND`"),
        ("x = y++", "a statement of its own"),
        ("x = 7 // 2", "no `//`"),
        ("x = 1 /* one */ + 2", "no `/*`"),
        ("x = a << 2", "power of two"),
        ("x = abs(a-b", "never closed"),
        ("x = a+b)*c", "closes nothing"),
        ("if v!.size)=0 then stop", "closes nothing"),
        ("x = lenname$)", "closes nothing"),
        ("v!.add(a b)", "`,` or an operator"),
        ("dim rec$ tpl$\nprint rec$, tpl$", "`,` or an operator"),
        ("v!.add(a:=1)", "named arguments"),
        ("v!.each(() -> 1)", "no lambdas"),
        ("x! = [1, 2]", "no list or map literals"),
        ("x = 0x1F", "hex string"),
        ('print f"{n}"', "join the parts"),
        ("print `${n}`", "double quotes"),
        ("print 'HIDE", "double quotes"),
        ("x$ = a$[1:3]", "no slices"),
        ("x$ = mid$(a$,1,2)", "`text$(from,length)`"),
        ("x = len a$", "`LEN(…)`"),
        ('msgbox "Saved"', "a function, not a verb"),
        ('n = "5"', "ends in `$`"),
        ('a=1; b=2\nx$ = "sum " + a + b', "`STR()`"),
        ("day = 5", "system variable"),
        ("for (int i=0; i<n; i++)", "no C-style `FOR`"),
        ("for each x in v!", "over a collection"),
        ("if a:\n  print", "not with the indentation"),
        ("select case n", "unless `BREAK`"),
        ("sleep 1000", "seconds"),
        ("try", "`SETERR label`"),
        ("function half(n)", "`DEF FN`"),
        ("dim n as integer", "suffix"),
        ('open "f" for input as #1', "takes a channel and a file"),
        ("print #1, a$", "`PRINT (1)`"),
        ("gosub work(1)\nwork:", "no arguments"),
        ("work\nwork:", "`GOSUB` or `GOTO`"),
        ("goto step3\nstep2:", "Did you mean `step2`?"),
        ("goto bone\ndone:\ngone:", "`done` or `gone`"),
        ("goto 20\n20 print", "no other line may have one"),
        ("x = 1 +\ny = 2", "Expected a value"),
        ("!.add(1)", "Expected a statement"),
        ("use java.util.*", "names one class"),
        (in_class("method void f()", "methodend"), "`PUBLIC`, `PROTECTED` or `PRIVATE`"),
        (in_class("method public size()", "methodret 1", "methodend"), "needs a return type"),
        (in_class("method public Crate()", "methodend"), "not the class's name"),
        (in_class("method public void f(a, b)", "methodend"), "a method is headed"),
        (in_method("field public Box b!"), "inside a method"),
    ],
    ids=ascii,
)
def test_explains_and_does_not_guess(wrong, lesson):
    [error] = check(Snippet(wrong)).errors
    assert lesson in error.message
    assert repaired(wrong) == wrong
