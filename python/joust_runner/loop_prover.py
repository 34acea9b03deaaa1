"""Proves that a `while` loop of the module under test cannot end. `docs/engine.md` explains the method."""

import dis
import gc
import signal
import sys
from collections.abc import Callable, Iterator
from inspect import CO_ASYNC_GENERATOR, CO_COROUTINE, CO_GENERATOR
from types import CellType, CodeType, FrameType, GeneratorType
from typing import NamedTuple

from .freezing import has_threads_or_timers
from .loop_state import WRAPPERS, HiddenState, LoopState, variables
from .tracing import Trace

#: It gives up after so many instructions, or visits to a loop's head.
MAX_STEPS, MAX_VISITS = 50_000, 100
#: These take an item from an iterator on the frame's stack, where it cannot be seen.
PULLS = {"FOR_ITER", "SEND"}
#: These lead to objects that no other name does.
BACK_DOORS = {"__dict__", "__globals__", "__subclasses__", "__getattribute__", "__traceback__", "__self__", "gi_frame"}


class Instructions:
    """Those of one function, by their offset."""

    def __init__(self, code: CodeType) -> None:
        self.code = code
        self.at: dict[int, dis.Instruction] = {}
        # The event of an instruction with a long argument comes at its prefix.
        for instruction in reversed(list(dis.get_instructions(code))):
            is_prefix = instruction.opname == "EXTENDED_ARG"
            self.at[instruction.offset] = self.at[instruction.offset + 2] if is_prefix else instruction
        jumps = [it for it in self.at.values() if "JUMP_BACKWARD" in it.opname and "NO_INTERRUPT" not in it.opname]
        self.loop_heads = {it.argval for it in jumps if self.at[it.argval].opname not in PULLS}


class Pull(NamedTuple):
    frame: FrameType
    offset: int
    #: The step at which its iterator was made, or 0 if that was before the prover started.
    made: int
    step: int


class LoopProver:
    def __init__(self, path: str, conclude: Callable[[bool], None]) -> None:
        """`conclude` is told once whether a loop is endless."""
        self._path, self._conclude = path, conclude
        self._step = self._visits = 0
        #: The code that has run, by its id, the attributes that it has named, and each global with a frame of its own.
        self._instructions: dict[int, Instructions] = {}
        self._attributes: set[str] = set()
        self._globals: dict[tuple[int, str], FrameType] = {}
        self._last_offset: dict[FrameType, int] = {}
        self._iterator_made: dict[tuple[FrameType, int], int] = {}
        self._pulls: list[Pull] = []
        #: The steps of the visits with each state, since the last new name or code.
        self._seen: dict[object, list[int]] = {}
        self._kept: list[object] = []
        self._awaits_instruction: FrameType | None = None

    def start_after(self, cpu_seconds: float) -> None:
        signal.signal(signal.SIGVTALRM, lambda _, frame: self._start(frame))
        signal.setitimer(signal.ITIMER_VIRTUAL, cpu_seconds)

    def _start(self, frame: FrameType | None) -> None:
        while frame is not None:
            frame.f_trace, frame.f_trace_opcodes, frame = self._trace, True, frame.f_back
        sys.settrace(self._trace)

    def _trace(self, frame: FrameType, event: str, _: object) -> Trace | None:
        frame.f_trace, frame.f_trace_opcodes = self._trace, True
        try:
            if self._awaits_instruction is not None and (event, frame) != ("opcode", self._awaits_instruction):
                raise HiddenState("this Python has left out the event of an instruction")
            self._awaits_instruction = frame if event == "line" else None
            if event != "opcode" or not self._proves_at(frame):
                return self._trace
            is_endless = True
        except Exception:
            # Raising it here would fail the test.
            is_endless = False
        sys.settrace(None)
        self._conclude(is_endless)
        return None

    def _proves_at(self, frame: FrameType) -> bool:
        self._step += 1
        if self._step > MAX_STEPS or self._visits > MAX_VISITS:
            raise HiddenState("the state keeps changing")
        code, offset = frame.f_code, frame.f_lasti
        if id(code) not in self._instructions:
            self._instructions[id(code)] = Instructions(code)
            self._seen.clear()
        instructions = self._instructions[id(code)]
        if offset in instructions.loop_heads and code.co_filename == self._path and self._visit(frame):
            return True
        instruction = instructions.at[offset]
        if instruction.opname in PULLS:
            self._note_pull(frame, instruction.offset)
        elif instruction.opcode in dis.hasname:
            self._note_name(frame, instruction.opname, instruction.argval)
        self._last_offset[frame] = instruction.offset
        return False

    def _note_pull(self, frame: FrameType, offset: int) -> None:
        """A loop that is entered from above has a new iterator."""
        if self._last_offset.get(frame, offset) < offset:
            self._iterator_made[frame, offset] = self._step
        self._pulls.append(Pull(frame, offset, self._iterator_made.get((frame, offset), 0), self._step))

    def _note_name(self, frame: FrameType, operation: str, name: str) -> None:
        if operation == "IMPORT_NAME" or name in BACK_DOORS:
            raise HiddenState(name)
        known = len(self._attributes) + len(self._globals)
        if "GLOBAL" in operation or operation.endswith("_NAME"):
            self._globals.setdefault((id(frame.f_globals), name), frame)
        else:
            self._attributes.add(name)
        if len(self._attributes) + len(self._globals) > known:
            self._seen.clear()

    def _visit(self, loop: FrameType) -> bool:
        """It asks for two equal turns, since the first replaces whatever else the frames' stacks have held."""
        self._visits += 1
        frames = _with_consumers(loop)
        state = LoopState(self._roots(frames), self._attributes)
        self._kept += state.kept
        steps = self._seen.setdefault((tuple((frame, frame.f_lasti) for frame in frames), state.shape), [])
        steps.append(self._step)
        if len(steps) < 3 or self._has_used_old_iterator(frames, state, steps[-3:-1]):
            return False
        if has_threads_or_timers() or any(_is_counted(_generator_of(frame), state) for frame in frames[:-1]):
            raise HiddenState("something else can end the loop")
        return True

    def _roots(self, frames: list[FrameType]) -> Iterator[object]:
        yield from (part for frame in frames for part in variables(frame))
        yield from (it.f_globals.get(name, it.f_builtins.get(name)) for (_, name), it in self._globals.items())
        yield from (it.code.co_consts for it in self._instructions.values())

    def _has_used_old_iterator(self, frames: list[FrameType], state: LoopState, turns: list[int]) -> bool:
        """Whether a turn has advanced an iterator that is older than itself, and is none of the loop's generators."""
        consumers = {(frame, frame.f_lasti) for frame in frames[1:]}
        hidden = [pull for pull in self._pulls if pull.frame in frames + state.frames and pull[:2] not in consumers]
        return any(pull.made < start <= pull.step for pull in hidden for start in turns)


def _with_consumers(loop: FrameType) -> list[FrameType]:
    """A generator's loop goes on only while its consumer asks for more, so that is part of the state."""
    frames = [loop]
    while frames[-1].f_code.co_flags & CO_GENERATOR and frames[-1].f_back:
        frames.append(frames[-1].f_back)
    if frames[-1].f_code.co_flags & (CO_GENERATOR | CO_COROUTINE | CO_ASYNC_GENERATOR):
        raise HiddenState("the loop can be left waiting")
    return frames


def _generator_of(frame: FrameType) -> object:
    (generator,) = [it for it in gc.get_objects() if type(it) is GeneratorType and it.gi_frame is frame]
    return generator


def _is_counted(iterator: object, state: LoopState) -> bool:
    """Whether it is held by something that could count its items unseen, as `islice` does."""
    # A dict is no suspect, so this one can hold what is being looked at.
    holders = dict(enumerate(gc.get_referrers(iterator)))
    for holder in holders.values():
        is_seen = type(holder) in (tuple, *WRAPPERS) and state.has(holder) and not _is_counted(holder, state)
        if not is_seen and type(holder) not in (FrameType, GeneratorType, CellType, dict):
            return True
    return False
