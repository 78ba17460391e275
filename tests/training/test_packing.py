from hypothesis import given
from hypothesis import strategies as st

from quizwright.training.trainer.packing import pack


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=8))
def test_every_row_can_be_read_back_and_no_beginning_stands_twice(rows):
    packed = pack(rows)
    for row, path in zip(rows, packed.paths, strict=True):
        assert [(packed.positions[at], packed.tokens[at]) for at in path] == list(enumerate(row))
    assert len(packed.tokens) == len({tuple(row[: end + 1]) for row in rows for end in range(len(row))})
    assert [at for index, own in packed.owners for at in packed.paths[index][-own:]] == list(range(len(packed.tokens)))
