from humanize.number import metric


def test_zero_has_no_prefix():
    assert metric(0, "V") == "0.00 V"
