import random

from quizwright.questions import grammar
from quizwright.training.recipe import DEFAULT_RECIPE
from quizwright.v1.preference_pb2 import Comparison
from quizwright.v1.question_pb2 import Brief, Option, Question
from quizwright.v1.training_pb2 import Recipe, TrainerTask


def question(stem, key, *distractors, stimulus="", explanation="It follows."):
    options = [Option(text=key, correct=True), *(Option(text=text) for text in distractors)]
    return Question(
        type=Question.SINGLE_CHOICE, stimulus=stimulus, stem=stem, explanation=explanation, answer=key, options=options
    )


def whole_grammar(kind, **answering):
    return grammar.of_asking(kind, grammar.Form()) + grammar.of_answering(kind, **answering)


def shop_question(rng):
    """Has no truth for a rule to check, so a model that only learns its form passes the gate."""
    shelf, *codes = (f"{rng.choice('bcdfg')}{number}" for number in rng.sample(range(10, 99), 5))
    stimulus = rng.choice(["", "A shop sells pens."])
    return question(f"Which pen is on shelf {shelf}?", *codes, stimulus=stimulus, explanation="The label says so.")


def comparisons(count):
    rng = random.Random(0)
    return [
        Comparison(
            pair_id=f"pair_{n}", brief=Brief(topic="sums"), chosen=shop_question(rng), rejected=shop_question(rng)
        )
        for n in range(count)
    ]


def task_for(model, folder, pairs, **recipe):
    task = TrainerTask(job_id="train_1", model=model, recipe=DEFAULT_RECIPE, comparisons=pairs, folder=str(folder))
    task.recipe.MergeFrom(Recipe(**recipe))
    return task
