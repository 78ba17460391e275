import pytest

from quizwright.errors import InvalidArgument
from quizwright.judge.rubric import Rubrics

MINE = 'name = "mine/1"\nscale = { Yes = 1, No = 0 }\n[dimensions.fun]\nasks = "Is it fun?"\n'
ALIGNMENT = Rubrics()["alignment"]


def test_a_file_in_the_folder_is_a_rubric_even_as_windows_saves_it(tmp_path):
    (tmp_path / "mine.TOML").write_text(MINE, encoding="utf-8-sig")
    (tmp_path / "notes.txt").write_text("Not a rubric.")
    rubrics = Rubrics(tmp_path)
    assert list(rubrics) == ["alignment", "cpqg", "examiner", "faults", "five-criteria", "mine"]
    assert rubrics["mine"].dimensions["fun"].scale == {"Yes": 1, "No": 0}


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("cpqg", MINE, "already a rubric called cpqg"),
        ("mine", "name = ", "cannot read the rubric mine.toml"),
        ("mine", MINE.replace("asks", "ask"), "asks"),
        ("mine", MINE.replace("No =", "Yeah ="), "different first characters"),
        ("mine", MINE + 'findings = { x = 0 }\n[dimensions.b]\nasks = "B?"\nfindings = { x = 0 }', "two dimensions"),
    ],
)
def test_a_faulty_rubric_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / f"{name}.toml").write_text(content)
    with pytest.raises(InvalidArgument, match=cause):
        Rubrics(tmp_path)


@pytest.mark.parametrize(
    ("weights", "cause"), [({"beauty": 1}, "'beauty'"), (dict.fromkeys(ALIGNMENT.dimensions, 0), "all 0")]
)
def test_weights_must_fit_the_rubric(weights, cause):
    with pytest.raises(InvalidArgument, match=cause):
        ALIGNMENT.resolve(weights)
