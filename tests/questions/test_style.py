from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

from quizwright.metrics.presets import COURSES
from quizwright.questions.rules import examine
from quizwright.questions.style.features import PREFERENCES, features
from quizwright.questions.style.library import concepts, starters
from quizwright.v1.question_pb2 import Option, Question

TRAITS = {
    "scenario": "scenario",
    "calculation": "calculation",
    "reasoning": "reasoning",
    "breadth": "broad",
    "difficulty": "hard",
    "length": "long",
    "formal": "formal",
    "friendly": "friendly",
    "long_options": "sentence_options",
    "close_distractors": "close_distractors",
    "thorough": "thorough",
}


def test_no_rule_finds_anything_in_a_starter_question():
    assert [
        (each.question.stem, found) for each in starters() if (found := examine(each.question, each.brief).findings)
    ] == []


@pytest.mark.parametrize("trait", ["bare", *TRAITS.values()])
def test_many_starter_pairs_differ_in_each_trait(trait):
    pairs = [pair for concept in concepts() for pair in combinations(concept.versions, 2)]
    assert sum(trait in one.traits ^ other.traits for one, other in pairs) > 100


@pytest.mark.parametrize(("feature", "trait"), TRAITS.items())
def test_a_feature_is_higher_in_the_questions_that_were_written_to_have_it(feature, trait):
    having, lacking = (
        [each.features[feature] for each in starters() if (trait in each.traits) is it] for it in (True, False)
    )
    assert mannwhitneyu(having, lacking).statistic > 0.65 * len(having) * len(lacking)


@given(st.text(), st.text(), st.text(), st.lists(st.builds(Option, text=st.text(), correct=st.booleans()), max_size=4))
def test_any_question_has_every_feature_between_0_and_1(stimulus, stem, explanation, options):
    found = features(Question(stimulus=stimulus, stem=stem, explanation=explanation, options=options))
    assert found.keys() == PREFERENCES.keys()
    assert all(0 <= each <= 1 for each in found.values())


def test_no_evaluation_topic_is_one_that_training_may_see():
    seen = {each.brief.topic for each in concepts()} | {topic for each in COURSES.values() for topic in each.taught}
    assert not seen & {topic for each in COURSES.values() for topic in each.unseen}
