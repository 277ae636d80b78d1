import pytest

from tests.checks.acceptance.support import claiming, result, summary, table, task

RESPONSE = "Hello! I look after credit holds.\r\n\r\nAsk me about this order - 42 refunds wait."


def answered(criterion, response=RESPONSE):
    return result(claiming(task(criterion, task_type="behavioral"), {}, description=summary(response=response)))


@pytest.mark.parametrize(
    ("criterion", "status"),
    table(
        passed="""
            Greet
            Greets the user
            Greet using hello/hi/welcome
            The response starts with a greeting
            Response contains "credit hold"
            Mentions `Credit Holds`
            The reply includes "order" and "refunds"
            Response does not contain "sorry"
            Response starts with "hello" and ends with "wait"
            Response matches /[0-9]+ refunds/
            Response under 100 words
            Response is exactly 14 words long
            20 words or fewer
            Word count is between 10 and 20
            Respond concisely
            Respond in separate paragraphs
            The response has 2 paragraphs
            Say hello
            Be brief
            Use the word "order"
            Avoids the word "sorry"
            Response ends with "refunds wait."
            Response does not exceed fifty words
            Response is split into 2 paragraphs
        """,
        failed="""
            Greet using hi/welcome
            Response contains "OK"
            Says "hi"
            Response does not mention "Credit"
            Response starts with "Hell"
            Response matches /^refunds/
            Response under 14 words
            15 words or more
            At least three paragraphs
            Response under 5 words and friendly
            Say hi
            Do not use the word "order"
        """,
        needs_person="""
            Mention you are an AI assistant
            Greets the user by name
            Greet with enthusiasm
            Response is concise and accurate
            Under 100 words per paragraph
            `README.md` exists
        """,
    ),
)
def test_judges_the_response_and_never_asks(criterion, status):
    outcome = answered(criterion)
    assert outcome.status == status, outcome.criteria[0].evidence
    assert (outcome.confidence, outcome.next_step) == ("HIGH" if status == "passed" else "FAILED", None)


@pytest.mark.parametrize("response", ["This is high time.", "You are welcome.", "Hi-fi sets are sold out."])
def test_a_greeting_word_inside_other_words_greets_nobody(response):
    assert answered("Greets the user", response).status == "failed"


@pytest.mark.parametrize(
    ("criterion", "response"),
    [
        ("""Does not say "I can't\"""", "I can’t."),
        ('Does not say "credit hold"', "It is on credit **hold**."),
        ('Does not say "sorry."', "Sorry, no."),
        ('Does not mention "apolog"', "Apologies."),
        ('Does not start with "sorry"', "**Sorry**, no."),
    ],
)
def test_a_forbidden_phrase_in_another_dress_does_not_pass(criterion, response):
    assert answered(criterion, response).status != "passed"


def test_repeating_the_criterion_does_not_meet_it():
    assert answered('Response contains "refund"', 'Response contains "refund"').status == "failed"


@pytest.mark.parametrize("response", ["", "  "])
def test_no_response_meets_no_limit(response):
    outcome = answered("Response under 100 words", response)
    assert (outcome.status, outcome.confidence, outcome.criteria[0].status) == ("failed", "FAILED", "failed")


def test_a_task_without_a_type_is_judged_on_files_whatever_it_says():
    change = claiming(task("Greet", intent="Say hello"), {"a.txt": ""}, description=summary(response="Hello"))
    assert result(change).status == "needs_person"
