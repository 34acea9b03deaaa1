import pytest
from boltons.setutils import IndexedSet


def test_an_index_before_the_start_is_refused():
    with pytest.raises(IndexError):
        IndexedSet("ab")[-3]
