"""Makes every import of the subject's packages find the subject, whatever a suite does to `sys.path`."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import PurePath
from types import CodeType, ModuleType

#: A project may have modules of these names beside its packages. The suite's own come first.
TESTS = re.compile(r"tests?|conftest|test_.*|.*_test")


def module_name(file: PurePath) -> str:
    """Of a source, by its path from the root of the packages."""
    return ".".join(file.with_suffix("").parts).removesuffix(".__init__")


@contextmanager
def without_warnings() -> Iterator[None]:
    """The fixed version was compiled in advance. A suite that makes errors of warnings must not see a mutant's."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


class SubjectFinder:
    def __init__(self, root: str, module: str, file: str, home: str, packages: str) -> None:
        self.root, self.module, self.home, self._packages = root, module, home, packages
        self.path = os.path.join(root, file)
        #: What the module under test runs. It is read at the first import, unless a mutant has been put here.
        self.code: CodeType | None = None
        #: A mutant that is compiled when it is imported, since it cannot be put into a running module.
        self.mutant_source: bytes | None = None
        self.is_imported = False
        #: Whether any module of the subject's has been looked for, and found.
        self.has_found_any = False
        #: An object that is older than all that the module makes.
        self.made_at_import: object = None
        self.before_import: Callable[[], None] = lambda: None
        self.on_import: Callable[[], None] = lambda: None
        self.after_import: Callable[[ModuleType], None] = lambda module: None

    def install(self) -> None:
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        parts = name.split(".")
        if TESTS.fullmatch(parts[0]) and parts[0] != self.module.partition(".")[0]:
            # Some libraries install a package of this name.
            places = list(dict.fromkeys([self.home, self._packages]))
            return PathFinder.find_spec(name, places) if name == "tests" else None
        spec = PathFinder.find_spec(name, [os.path.join(self.root, *parts[:-1])])
        if spec is None or name in sys.stdlib_module_names:
            return None
        if spec.loader is None:
            # A namespace package has parts elsewhere too. Its modules still come here.
            return None
        self.has_found_any = True
        if isinstance(spec.loader, SourceFileLoader):
            spec.loader = SubjectLoader(name, spec.loader.path, self)
        # A suite may keep its tests in a package that has the name of one of the subject's.
        beside_tests = os.path.join(self._packages, *parts)
        is_own_folder = os.path.isdir(beside_tests) and not os.path.islink(beside_tests)
        if spec.submodule_search_locations is not None and is_own_folder:
            spec.submodule_search_locations.append(beside_tests)
        return spec

    def original_code(self) -> CodeType:
        with without_warnings():
            code = SourceFileLoader(self.module, self.path).get_code(self.module)
        assert code is not None
        return code


class SubjectLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, finder: SubjectFinder) -> None:
        super().__init__(name, path)
        self._finder = finder

    def get_code(self, fullname: str) -> CodeType | None:
        finder = self._finder
        if self.path != finder.path:
            return super().get_code(fullname)
        if not finder.is_imported:
            finder.before_import()
            finder.is_imported, finder.made_at_import = True, [finder]
            finder.on_import()
        if finder.mutant_source is not None:
            with without_warnings():
                return compile(finder.mutant_source, self.path, "exec", dont_inherit=True)
        finder.code = finder.code or finder.original_code()
        return finder.code

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._finder.after_import(module)
