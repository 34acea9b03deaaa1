from humanize.number import intcomma


def test_no_digits_means_no_decimals():
    assert intcomma(1234.25, 0) == "1,234"
