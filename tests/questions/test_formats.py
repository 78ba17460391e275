import csv
import io
import json
import subprocess
import sys
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from quizwright.errors import InvalidArgument, TooLarge
from quizwright.messages import to_json
from quizwright.questions import formats
from quizwright.questions.bank_check import check_rules, patterns
from quizwright.questions.formats import read_bank
from quizwright.questions.options import keys
from quizwright.v1.question_pb2 import Question

HEADER = "question,A,B,C,answer\n"


def read(text, name="bank.csv"):
    return read_bank(name, text.encode())


def codes(entries):
    return [[finding.code for finding in verdict.findings] for verdict in check_rules(entries)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("bank.csv", HEADER + "Capital?,Quito,Lima,Cusco,B"),
        ("BANK.CSV", "\ufeffQuestion;A;B;C;Answer\r\nCapital?;Quito;Lima;Cusco;b\r\n"),
        (
            "bank.csv",
            "Unit 3, quiz\n\nSTEM\tOption A\tOption B\tOption C\tKey\n\t\t\nCapital?\tQuito\tLima\tCusco\tlima",
        ),
        (
            "bank.csv",
            "#,Correct Answer,Question Text,Choice 1,Choice 2,Choice 3,Points\r1,2,Capital?,Quito,Lima,Cusco,5",
        ),
        ("bank.csv", 'question, A, B, C, D, answer,,\n"Capital?", Quito, Lima, Cusco, , B) Lima,,'),
        ("bank.csv", "QuestionText,OptionA,OptionB,OptionC,correctAnswer\nCapital?,Quito,Lima,Cusco,B"),
        ("bank.csv", "ID,question,A,B,C,answer,Points\n1,Capital?,Quito,Lima,Cusco,B,1\n2,,,,,,1"),
        ("bank.csv", HEADER + "Capital?,A. Quito,B. Lima,C. Cusco,Lima"),
        ("bank.csv", HEADER + "Capital?,a) Quito,b) Lima,c) Cusco,b) Lima"),
        ("bank.jsonl", '{"question": "Capital?", "choices": ["Quito", "Lima", "Cusco"], "answer": "(B)"}\r\n\n'),
        ("bank.jsonl", '{"stem": "Capital?", "options": {"a": "Quito", "b": "Lima", "c": "Cusco"}, "key": "Lima"}'),
        (
            "bank.csv",
            "Question #,Question,Answer 1,Answer 2,Answer 3 (Optional),Time Limit (sec),Correct Answer(s)\n"
            "1,Capital?,Quito,Lima,Cusco,20,2",
        ),
        ("bank.csv", HEADER + "Question,Key,A,B,C\nCapital?,B,Quito,Lima,Cusco"),
        ("bank.csv", "question,option 0,option 1,option 2,answer\nCapital?,Quito,Lima,Cusco,B"),
    ],
)
def test_a_bank_as_people_save_it_reads_like_a_clean_one(name, text):
    [entry] = read(text, name)
    question = entry.question
    assert (question.type, question.stem, question.answer) == (Question.SINGLE_CHOICE, "Capital?", "Lima")
    assert [(each.text, each.correct) for each in question.options] == [
        ("Quito", False),
        ("Lima", True),
        ("Cusco", False),
    ]
    assert not entry.findings


@pytest.mark.parametrize(
    ("row", "kind", "answer"),
    [
        ('Which?,x,y,z,"A, C"', Question.MULTIPLE_SELECT, "x; z"),
        ("Which?,x,y,z,AB", Question.MULTIPLE_SELECT, "x; y"),
        ("Which?,red,green,blue,red; blue", Question.MULTIPLE_SELECT, "red; blue"),
        ("Which?,x,,z,C", Question.SINGLE_CHOICE, "z"),
        ("Which?,A. thaliana,B. subtilis,C. elegans,B", Question.SINGLE_CHOICE, "B. subtilis"),
        ("Which?,CO,Co,Cb,Co", Question.SINGLE_CHOICE, "Co"),
        ("Which?,0.25,0.50,1,0.5", Question.SINGLE_CHOICE, "0.50"),
        ("Ice sinks.,,,,FALSE", Question.TRUE_FALSE, "False"),
        ("Ice floats.,True,False,,T", Question.TRUE_FALSE, "True"),
        ("How many?,,,,12", Question.NUMERIC, "12"),
        ("Ice is ____.,,,,cold", Question.FILL_IN_THE_BLANK, "cold"),
        ("Why?,,,,It is less dense", Question.OPEN_RESPONSE, "It is less dense"),
    ],
)
def test_the_type_and_the_key_follow_from_the_row(row, kind, answer):
    [entry] = read(HEADER + row)
    assert (entry.question.type, entry.question.answer, entry.findings) == (kind, answer, [])


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("Which?,x,y,z,E", "missing_key"),
        ("Which?,x,y,z,", "missing_key"),
        ("Which?,B,O,A,B", "ambiguous_key"),
        ("Which?,x,y,z,2", "ambiguous_key"),
        ("Which?,2,3,4,3/4", "missing_key"),
        ("Which?,x,y,z,A) y", "ambiguous_key"),
        ("Which, then?,x,y,z,A", "unreadable"),
        ('"Which?,x,y,z,A', "unreadable"),
        ("Which?,x\0,y,z,A", "unreadable"),
        pytest.param("W" * 20_001 + ",x,y,z,A", "unreadable", id="long"),
    ],
)
def test_a_bad_row_is_named_and_loses_no_other(row, code):
    entries = read(f'{HEADER}First?,x,y,z,A\n{row}\n"Last?",x,y,z,B\n')
    assert codes(entries) == [[], [code], []]
    assert entries[1].findings[0].message.startswith("Row 3: ")


@pytest.mark.parametrize(
    "line",
    [
        "{",
        "[1]",
        "{}",
        '{"stem": {}}',
        '{"stem": "\\ud800"}',
        '{"stem": "x", "type": "matching"}',
        '{"stem": "x", "options": [{"text": "y", "correct": "no"}]}',
        '{"stem": "x", "options": [2, 1], "answer": 1}',
        '{"stem": "x", "options": ["2.0", "1.0"], "answer": 1}',
        '{"stem": "x", "options": [3, 2, 1], "answer": [1, 2]}',
        '{"question": "x", "prompt": "y"}',
        '{"stem": "x", "picks": {"1": "y", "2": "z"}, "answer": 2}',
        '{"stem": "x", "alternatives": ["y", "z"], "answer": "B"}',
        pytest.param("[" * 100_000, id="deep"),
    ],
)
def test_a_bad_line_is_named_and_loses_no_other(line):
    entries = read(f'{line}\n{{"stem": "How many?", "answer": 0.50}}', "bank.jsonl")
    assert codes(entries) == [["unreadable"], []]
    assert entries[0].findings[0].message.startswith("Line 1: ")
    assert entries[1].question.answer == "0.50"


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("bank.xls", b"", "ends in .csv"),
        ("bank.jsonl", b"\n", "no questions"),
        ("bank.csv", b"Capital?,Quito,Lima,B", "header"),
        ("bank.csv", b"question,A,B\n", "row 1: no column holds the keys"),
        ("bank.csv", b"question,A,Opton B,C,answer\n", "options are A, C; head them in a run"),
        ("bank.csv", b"question,correct answer,answer 2,answer 3\n1 + 1?,2,5,6", "options are 2, 3"),
        ("bank.csv", b"Quiz\nquestion,answer,key\n", 'row 2: the columns "answer" and "key"'),
        ("bank.csv", "question,answer\nCafé?,x".encode("cp1252"), "line 2 is not UTF-8"),
        pytest.param("bank.csv", b"question,answer\n" + b'"a"b\n' * 101, "by row 102", id="broken"),
    ],
)
def test_a_file_that_cannot_be_read_is_refused_with_the_cause(name, content, cause):
    with pytest.raises(InvalidArgument, match=cause):
        read_bank(name, content)


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_LINES", "MAX_QUESTIONS"])
def test_a_bank_past_a_limit_is_refused(monkeypatch, limit):
    monkeypatch.setattr(formats, limit, 2)
    with pytest.raises(TooLarge):
        read(HEADER + "Which?,x,y,z,A\n" * 3)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("question,Alt 1,Alt 2,answer\nCapital?,Quito,Lima,B", "no column of options"),
        ("question,Alt 1,Alt 2,answer\nCapital?,Quito,Lima,Lima", "no column of options"),
        ("question,Alt 1,Alt 2,answer\nCapital?,Quito,Lima,2", "no column of options"),
        ("question,Alt,Alt,answer\nHow many?,12,15,15", "no column of options"),
        ("question,,,answer\nCapital?,Quito,Lima,0", "no column of options"),
        ("question,Alt 1,Alt 2,answer\nCapital?,Quito,Lima,A; B", "no column of options"),
        ("question,type,Alt 1,Alt 2,answer\nCapital?,mcq,Quito,Lima,B", "no column of options"),
        ("question,answer\nCapital? a) Quito b) Lima,B", "in its stem"),
        ("question,A,B,distractor,answer\nCapital?,Quito,Lima,Ica,B", "both options and distractors"),
    ],
)
def test_options_that_would_be_lost_make_a_row_unreadable(text, cause):
    [entry] = read(text)
    assert (entry.readable, cause in entry.findings[0].message) == (False, True)


@pytest.mark.parametrize(
    ("row", "key"),
    [("2 cm,3 cm,4 cm,2", ""), ("2.0,3.0,4.0,2", ""), ("1 cm,2 cm,3 cm,2", "2 cm"), ("12,20,25,2", "20")],
)
def test_a_number_names_a_column_unless_it_is_the_value_of_another_option(row, key):
    [entry] = read(f"question,option 1,option 2,option 3,answer\nHow long?,{row}")
    assert (entry.question.answer, [each.code for each in entry.findings]) == (key, [] if key else ["ambiguous_key"])


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ([{"label": "B", "text": "x"}, {"label": "A", "text": "y"}], ["y"]),
        ([{"id": "b", "text": "x"}, {"id": "a", "text": "y"}], ["y"]),
        ([{"text": "x", "correct": True}, {"text": "y"}], ["x"]),
        ([{"text": "x"}, {"text": "A", "correct": True}], ["A"]),
        ([{"text": "x"}, {"text": "y", "correct": True}], []),
    ],
)
def test_a_key_in_json_agrees_with_what_the_options_say_of_themselves(options, key):
    [entry] = read(json.dumps({"stem": "Which?", "options": options, "answer": "A"}), "bank.jsonl")
    assert [each.text for each in keys(entry.question)] == key
    assert [each.code for each in entry.findings] == ([] if key else ["ambiguous_key"])


@pytest.mark.parametrize(
    "text",
    [
        "question,points,difficulty,topic,answer\n1 + 1?,2,easy,sums,2",
        "question,x,y,answer\n1 + 1?,p,q,7",
        "question,type,x,y,answer\n1 + 1?,numeric,p,q,2",
        "question,A,B,x,y,answer\n1 + 1?,,,p,q,2",
    ],
)
def test_a_numeric_question_may_stand_beside_other_columns(text):
    assert read(text)[0].question.type == Question.NUMERIC


def test_a_column_that_is_not_read_is_named_once_where_it_first_has_text():
    rows = ["First?,x,y,,A,,1", "Second?,x,y,z,A,map.png,1", "Third?,x,y,z,A,flag.png,1"]
    entries = read("\n".join(["question,A,B,,answer,image,points", *rows]))
    assert [[each.message for each in entry.findings] for entry in entries] == [
        [],
        [
            "Row 3: column 4, which has no header, is not read, here or below.",
            'Row 3: the column "image" is not read, here or below.',
        ],
        [],
    ]


def test_a_heading_among_the_questions_does_not_pass_for_one_in_silence():
    [finding] = read(HEADER + "Unit 2,,,,")[0].findings
    assert finding.message == "Row 2: it has only a stem, so it may be a heading."


def test_a_key_of_0_under_columns_from_1_casts_doubt_on_the_other_keys():
    [finding] = read("question,option 1,option 2,answer\nWhich?,x,y,0")[0].findings
    assert "the others are misread" in finding.message


def test_distractors_may_be_a_list():
    [entry] = read(
        '{"question": "Capital?", "correct_answer": "Lima", "incorrect_answers": ["Ica", "Quito"]}', "b.jsonl"
    )
    assert [option.text for option in entry.question.options] == ["Ica", "Lima", "Quito"]


@pytest.mark.parametrize("texts", [["ant", "Bee", "cow"], ["x", "y", "None of the above"], ["True", "False"]])
def test_among_distractors_the_place_of_an_option_does_not_tell_whether_it_is_the_key(texts):
    rows = "".join(f"Which?,{','.join(order)}\n" for order in permutations(texts))
    for entry, (key, *_) in zip(read(f"question,answer,wrong 1,wrong 2\n{rows}"), permutations(texts), strict=True):
        assert [(each.text, each.correct) for each in entry.question.options] == [(text, text == key) for text in texts]


def test_a_repeated_question_names_the_first():
    rows = ["Which gas do green plants absorb?", "Which gas is absorbed by green plants?"]
    verdicts = check_rules(read(HEADER + "".join(f"{stem},CO2,O2,N2,A\n" for stem in [*rows, rows[0]])))
    found = [[(each.code, each.severity, each.message[-2:]) for each in verdict.findings] for verdict in verdicts]
    assert found == [[], [("duplicate_question", "warning", "1.")], [("duplicate_question", "error", "1.")]]


def test_a_question_asked_again_with_another_key_is_an_error():
    rows = "Capital?,Lima,Quito,Cusco,A\nCapital?,Quito,Lima,Cusco,A\nCapital?,Oslo,Bergen,Bodø,A"
    assert codes(read(HEADER + rows)) == [[], ["conflicting_keys"], []]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["x,y,z,A", "x,y,z,B", "x,y,z,C"] * 7, []),
        (["x,y,z,B"] * 19, []),
        (["x,y,z,B"] * 21, ["option B"]),
        (["xx,y,z,A", "x,yy,z,B", "x,y,zz,C"] * 7, ["the longest option"]),
    ],
)
def test_a_bank_whose_keys_can_be_guessed_says_how(rows, expected):
    bank = [entry.question for entry in read(HEADER + "".join(f"Which?,{row}\n" for row in rows))]
    assert list(patterns(bank)) == [f"The key is {each} in 21 of 21 single-choice questions." for each in expected]


CELLS = st.text(st.sampled_from('xé,;\t"\n\\=\u2028 '), max_size=8).map(lambda text: f"<{text}>")


@given(st.lists(CELLS, min_size=4, max_size=4), st.sampled_from("ABC"), st.sampled_from(",;\t"))
def test_any_text_survives_a_sheet_and_then_json(cells, key, delimiter):
    sheet = io.StringIO()
    csv.writer(sheet, delimiter=delimiter).writerows([["question", *"ABC", "answer"], [*cells, key]])
    [entry] = read(sheet.getvalue())
    assert [entry.question.stem, *(option.text for option in entry.question.options)] == cells
    assert keys(entry.question) == [entry.question.options["ABC".index(key)]]
    line = json.dumps(json.loads(to_json(entry.question)), ensure_ascii=False)
    assert read(line, "bank.jsonl") == [entry]


@given(st.text(st.sampled_from('AB12,,,;"\n ß²_'), max_size=40))
def test_no_row_breaks_the_reader_or_the_rules(rows):
    entries = read(f"{HEADER}First?,x,y,z,A\n{rows}")
    assert codes(entries)[0] == []


def test_checking_plain_questions_loads_no_heavy_library():
    program = (
        "import sys; from quizwright.questions import bank_check, formats;"
        "list(bank_check.check_rules(formats.read_bank('b.csv', b'question,answer\\nWhat is 2 + 2?,4')));"
        "sys.exit(bool({'sympy', 'numpy'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", program], check=False).returncode == 0
