from boltons.strutils import singularize


def test_a_double_s_is_no_plural():
    assert singularize("chess") == "chess"
