import pytest

from bot.bbj.detection import looks_like_bbj


@pytest.mark.parametrize(
    "code",
    [
        'rem This is BBj\nprint "test"',
        'REM greet\nPRINT "never closed',
        'window! = sysgui!.addWindow(10,10,200,100,"Hi"',
        'name$ = "Ann"\nif name$ == "" then stop',
        "use ::Shop/Cart.bbj::Cart",
        "class public Cart\n  method public void add()\n    // to come\n  methodend\nclassend",
        "0010 PRINT 'CS',\"Menu\"\n0020 INPUT CHOICE$\n0030 GOTO 0010",
        'html! = "<p>" +\n: "{ a; }" +\n: "</p>"',
        '0010 PRINT "Again"\n0020 GOTO 0010',
        "for i=1 to 10\n  total += i\n  print i\n  print total\nnext i",
        'if total == 0 then\n  print "none"\nfi',
        "while n < 10\n  n = n + 1\nwend",
        'answer = msgbox("Sure?")',
        'sqlopen(1)"Shop"\nsqlexec(1)',
        'open(1)"CUSTOMER"\nclose(1)',
        "declare Cart cart!\n...\ncart!.add(1)",
    ],
)
def test_bbj_even_when_broken(code):
    assert looks_like_bbj(code.split("\n"))


@pytest.mark.parametrize(
    "code",
    [
        pytest.param("", id="empty"),
        pytest.param('BBjWindow w = gui.addWindow("a");\nw.setVisible(true);', id="Java"),
        pytest.param("if (a!=null) {\n  a.run();\n}", id="Java without spaces"),
        pytest.param("const view = editor!.view\nview!.focus()", id="TypeScript"),
        pytest.param("user$ = this.store.select(user);", id="RxJS"),
        pytest.param('for f in *.bbj; do\n  echo "$f"\ndone', id="shell"),
        pytest.param("NAME=a$b\nread answer", id="shell variables"),
        pytest.param("rem build\nset HOME=C:\\bbx\ncall build.bat", id="batch file"),
        pytest.param("REM build it\ncall mvn package", id="batch file of calls"),
        pytest.param("let name = user!.name\nlet age = user!.age", id="Swift"),
        pytest.param("For i = 1 To 10\n  Debug.Print(i)\nNext i", id="a loop in VBA"),
        pytest.param('r = MsgBox("Sure?", vbYesNo)', id="a dialog in VBA"),
        pytest.param("for i = 1 to n\n  total = total + i\nend for", id="pseudocode"),
        pytest.param("if test -f a; then\n  exit 1\nfi", id="shell condition"),
        pytest.param("1 Open the file\n2 Close it", id="numbered steps"),
        pytest.param("methodend closes a method\nclassend closes a class", id="a glossary"),
        pytest.param('name = input("Name?")\nif name!="":\n    print(name)', id="Python"),
        pytest.param('print "hello"', id="any BASIC, or old Python"),
        pytest.param("rem = total % 2\nprint(rem)", id="a variable called rem"),
        pytest.param("SELECT name\nFROM customer\nWHERE id!=3", id="SQL"),
        pytest.param("Dim name As String\nname$ = 1", id="Visual Basic"),
        pytest.param("Use the window!, as made above, for all of your controls.", id="prose"),
        pytest.param("Hello, World!\nTotal: 12$", id="output"),
        pytest.param("a.bbj: error at line 10 (1): window! = = 3", id="compiler output"),
        pytest.param("src/\n├── Cart.bbj\n└── main.bbj", id="a tree of files"),
    ],
)
def test_not_bbj(code):
    assert not looks_like_bbj(code.split("\n"))
