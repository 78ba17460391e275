"""The CPQG paper's prompts and replies. Generation and tuning must use the same ones.

Thinking has a plain label, since some chat templates drop or rewrite what is between <think> tags.
"""

import re
import tomllib
from collections.abc import Iterable
from importlib.resources import files

from quizwright.chat import Turn, with_examples
from quizwright.questions import grammar, text
from quizwright.questions.brief import describe
from quizwright.v1.problem_pb2 import WorkedProblem
from quizwright.v1.question_pb2 import Brief, Question

PROMPTS: dict[str, str] = tomllib.loads(files(__package__).joinpath("reasoning.toml").read_text(encoding="utf-8"))

SOLUTION = r"(Thinking: (.|\n)+\n)?Explanation: [^ \t\r\n](.|\n)*"
ANSWER = rf"Answer: {grammar.LINE}\n?"
NUMBER = r"Answer: -?\$?[0-9][0-9,./]{0,20}\n?"


def ask_for_question(
    brief: Brief, examples: Iterable[tuple[Brief, Question]] = (), targeted: bool = False
) -> list[Turn]:
    shown = [(_described(asked), text.render(question)) for asked, question in examples]
    return with_examples(_system("writing", targeted), shown, _described(brief))


def ask_for_solution(stem: str, targeted: bool = False) -> list[Turn]:
    return with_examples(_system("reasoning", targeted), [], stem)


def ask_for_answer(explanation: str, targeted: bool = False) -> list[Turn]:
    return with_examples(_system("answering", targeted), [], explanation)


def solution_reply(problem: WorkedProblem) -> Turn:
    thinking = f"Thinking: {problem.thinking}\n" if problem.thinking else ""
    return Turn(role="assistant", content=f"{thinking}Explanation: {problem.explanation}")


def answer_reply(problem: WorkedProblem) -> Turn:
    return Turn(role="assistant", content=f"Answer: {problem.answer}")


def explanation_in(reply: str) -> str:
    """Empty if the model never stopped thinking. The last label counts, since thinking may try out an explanation."""
    _, *explanations = re.split(r"^Explanation:", split_thinking(reply)[1], flags=re.MULTILINE)
    return re.split(r"\**Thinking\**:", explanations[-1])[0].strip() if explanations else ""


def answer_in(reply: str) -> str:
    return split_thinking(reply)[1].removeprefix("Answer:").strip()


def split_thinking(reply: str) -> tuple[str, str]:
    """What is inside a reasoning model's tags, and what follows them. Its template may have written the first tag."""
    thinking, _, rest = reply.rpartition("</think>")
    return thinking.strip().removeprefix("<think>").strip(), "" if "<think>" in rest else rest.strip()


def _system(name: str, targeted: bool) -> str:
    return f"{PROMPTS[name]}\n{PROMPTS['targeted']}" if targeted else PROMPTS[name]


def _described(brief: Brief) -> str:
    return describe(brief, **{"Type": "single choice"} if brief.type == Question.SINGLE_CHOICE else {})
