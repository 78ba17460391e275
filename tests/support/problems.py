"""Worked problems in the data sets' formats, and rating sheets as a person fills them in."""

import csv
import io
import json


def gsm8k_row(number):
    total = 2 * number + 3
    working = f"She has {number} + {number + 3} = <<{number}+{number + 3}={total}>>{total} pens."
    return {
        "question": f"Mia has {number} pens and buys {number + 3}. How many has she?",
        "answer": f"{working}\n#### {total}",
    }


def open_math_row(number):
    return {
        "problem": f"Find the square of {number}.",
        "generated_solution": f"<think>\nHmm, {number} times {number}.\n</think>It is \\( \\boxed{{{number**2}}} \\).",
        "expected_answer": str(number**2),
        "problem_type": "has_answer_extracted",
    }


def jsonl(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def gsm8k(count):
    return jsonl(map(gsm8k_row, range(2, count + 2)))


def rated(sheet, rate, **dialect):
    header, *rows = csv.reader(io.StringIO(sheet.decode("utf-8-sig")))
    criteria = [each.partition(":")[0] for each in header[6:]]
    filled = io.StringIO()
    csv.writer(filled, **dialect).writerows(
        [header, *(row[:6] + [rate(row[0], it) for it in criteria] for row in rows)]
    )
    return filled.getvalue().encode()
