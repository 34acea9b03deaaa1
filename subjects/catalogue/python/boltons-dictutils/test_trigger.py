from boltons.dictutils import OneToOne


def test_an_update_may_be_empty():
    pairs = OneToOne(a=1)
    pairs.update([])
    assert pairs == {"a": 1}
