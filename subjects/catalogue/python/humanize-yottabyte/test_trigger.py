from humanize.filesize import naturalsize


def test_a_thousand_zettabytes_roll_over():
    assert naturalsize(10**24) == "1.0 YB"
