from semver.version import Version


class Tagged(Version):
    pass


def test_a_replaced_version_keeps_its_class():
    assert type(Tagged(1, 2, 3).replace(minor=4)) is Tagged
