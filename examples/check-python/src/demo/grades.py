"""A second module, for a dialogue that asks for two."""


def grade(points: int) -> str:
    if points >= 80:
        return "good"
    return "pass" if points >= 50 else "fail"
