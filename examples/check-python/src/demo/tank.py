"""The module on which `joust check` tries a tool."""


class Tank:
    def __init__(self, capacity: int = 100) -> None:
        if capacity <= 0:
            raise ValueError("a tank holds something")
        self.capacity = capacity
        self.level = 0

    def fill(self, litres: int) -> int:
        """Returns what has run over."""
        taken = min(max(litres, 0), self.capacity - self.level)
        self.level += taken
        return max(litres - taken, 0)


def is_low(level: int, capacity: int) -> bool:
    return 10 * level < capacity
