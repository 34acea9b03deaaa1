from boltons.iterutils import split


def test_no_split_gives_one_part():
    assert split([7, None, 8], maxsplit=0) == [[7, None, 8]]
