"""The harness's requests, as `src/language/python/suite/wire.rs` has them. Each is one line of JSON."""

from typing import TypedDict

#: Its file, and its name there.
PlannedTest = TypedDict("PlannedTest", {"class": str, "method": str})


class PlacedMutant(TypedDict):
    """The mutant that is on the disk. `mutants.py` explains the fields."""

    statement: list[int]
    acts_at_import: bool


class Suspect(TypedDict):
    """A test that may loop without end, and when to try a proof."""

    test: int
    after_ms: int


class Start(TypedDict):
    """The first request."""

    mode: str
    root: str
    module: str
    file: str
    #: `layout.py` explains these five.
    suite: str
    home: str
    is_project: bool
    chosen: list[str] | None
    is_addition: bool
    #: The folder in which tests may lie within packages of the subject's.
    packages: str
    tests: list[PlannedTest]
    #: The files and folders that are not to be collected.
    left_out: list[str]
    #: The file that lists what the buggy version lacks.
    difference: str | None
    mutant: PlacedMutant | None
    suspect: Suspect | None
    #: The folder of the mutants, if the process is to be copied.
    mutants: str | None
    #: The tests whose use of the module's file hides no kill.
    code_bound: list[int]
    #: The folder of the subject's requirements, and those of their modules that a warm interpreter imports.
    requirements: str
    preloaded: list[str]


class Waking(TypedDict):
    """What a frozen process or its copy is to do."""

    number: int
    #: The checkpoints at which it freezes.
    stops: list[int]
    mutant: int | None
