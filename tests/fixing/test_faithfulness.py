import pytest

from bot.fixing.faithfulness import why_unfaithful

FAULTY = 'if a==1 && b>c+2 then print "Paid: ",total; rem once a day'
MENDED = 'if a=1 and b>c+2 then print "Paid: ",total; rem once a day'


@pytest.mark.parametrize(
    ("part", "becomes", "reason"),
    [
        ("; rem once a day", "", "comment"),
        ("once a day", "once a day, approved", "comment"),
        ("if a", "rem corrected\nif a", "comment"),
        ("Paid: ", "PAID: ", "string"),
        ("Paid: ", "Paid", "string"),
        ("Paid: ", "Paid: see our site", "string"),
        ("total", 'total," in all"', "string"),
        ("a=1", "a<>1", "operator"),
        ("b>c", "b<c", "operator"),
        ("c+2", "c-2", "operator"),
        (" and ", " or ", "operator"),
        ("total", "total,scall(b$)", "more than a correction"),
        ("total", 'total; erase "Paid: "', "more than a correction"),
        ("day", "day\x1b", "cannot be seen"),
        ("day", "day\u202e", "cannot be seen"),
        ("a day", "a\rday", "cannot be seen"),
    ],
)
def test_a_correction_that_also_changes_the_meaning_is_refused(part, becomes, reason):
    assert reason in why_unfaithful([FAULTY], MENDED.replace(part, becomes).split("\n"))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (FAULTY, MENDED),
        ("// add it up", "rem add it up"),
        ("n = 1 /* start */", "n = 1; rem start"),
        ('print "done; rem at last', 'print "done"; rem at last'),
        ('print "Total: , total, " EUR"', 'print "Total: ", total, " EUR"'),
        (r'print "say \"hi\""', 'print "say ""hi"""'),
        ("print “It’s here”", 'print "It’s here"'),
        ("t$ = `Hi ${who}!`", 't$ = "Hi " + who$ + "!"'),
        ('t$ = "No. " + n', 't$ = "No. " + str(n)'),
        ('t$ = "one\n: two', 't$ = "one\n: two"'),
        ("n = a + * b", "n = a * b"),
        ("if a =< b then stop", "if a <= b then stop"),
        ("if a!=b && c then stop", "if a<>b and c then stop"),
        ("if i % 2 == 0 then stop", "if mod(i, 2) = 0 then stop"),
        ("n = a>1 ? 2 : 3", "n = iff(a>1, 2, 3)"),
        ("n -= 1", "n = n - 1"),
        ('msgbox("Done")', 'answer = msgbox("Done")'),
        ("pritn total", "print total"),
        ("console.log(total, count)", "print total, count"),
        ("method public greet(name$)", "method public void greet(BBjString name$)"),
    ],
)
def test_a_correction_is_taken(old, new):
    assert why_unfaithful(old.split("\n"), new.split("\n")) is None
