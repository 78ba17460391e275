"""Making a teacher's edit into a question."""

from quizwright.errors import InvalidArgument
from quizwright.messages import project
from quizwright.questions.kinds import type_of
from quizwright.questions.options import key_text, new_option
from quizwright.v1.question_pb2 import Option, Question, Verdict


def edited(old: Question, asked: Question) -> Question:
    """Has none of the old checks and scores, and no origin, so that the rules treat it as a teacher's."""
    if not asked.stem.strip():
        raise InvalidArgument("the question has no stem: send the whole of it, with your changes")
    new = Question(id=old.id, type=asked.type, options=_options(old, asked))
    for name in ("stimulus", "stem", "explanation", "answer"):
        setattr(new, name, getattr(asked, name).strip())
    if new.options and new.answer not in ("", old.answer, key_text(new)):
        raise InvalidArgument("the answer is not the text of the options that are marked correct: mark the key")
    new.answer, new.type = key_text(new), type_of(new)
    if old.HasField("citation"):
        new.citation.CopyFrom(old.citation)
    if new.stimulus == old.stimulus:
        new.stimulus_source = old.stimulus_source
    return new


def reads_the_same(one: Question, other: Question) -> bool:
    def wording(question: Question) -> tuple[object, ...]:
        options = [(option.text, option.correct) for option in question.options]
        return question.type, question.stimulus, question.stem, options, key_text(question), question.explanation

    return wording(one) == wording(other)


def give_verdict(question: Question, verdict: Verdict) -> None:
    for field in Verdict.DESCRIPTOR.fields:
        question.ClearField(field.name)  # type: ignore[arg-type]
    question.MergeFrom(project(verdict, Question))


def _options(old: Question, asked: Question) -> list[Option]:
    """Students see ids, so an option keeps its own or gets a random one, and never one that a client made up."""
    options, unused = [], {option.id for option in old.options}
    for each in asked.options:
        options.append(option := new_option(each.text.strip(), correct=each.correct))
        if each.id in unused:
            option.id = each.id
            unused.remove(each.id)
    return options
