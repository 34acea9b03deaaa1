from humanize.filesize import naturalsize


def test_rounding_up_reaches_the_next_unit():
    assert naturalsize(999_990) == "1.0 MB"
