"""Stops the process, so that the sandbox's init can have it copied."""

import signal
from os import fork, getpid, listdir, waitpid
from signal import getitimer, pthread_sigmask, sigwait
from signal import signal as set_handler

from .channel import Channel

#: As in `src/sandbox/init/snapshots.rs`.
COPY, RESUME = signal.SIGRTMAX - 6, signal.SIGRTMAX - 7
TIMERS = signal.ITIMER_REAL, signal.ITIMER_VIRTUAL, signal.ITIMER_PROF


def has_threads_or_timers() -> bool:
    """A copy would have neither."""
    return len(listdir("/proc/self/task")) > 1 or any(getitimer(timer)[0] for timer in TIMERS)


def freeze(channel: Channel) -> None:
    """Returns in each copy, and in the original when it is resumed."""
    mask = pthread_sigmask(signal.SIG_BLOCK, {COPY, RESUME})
    on_child = set_handler(signal.SIGCHLD, signal.SIG_DFL)
    channel.send("frozen", getpid())
    while sigwait({COPY, RESUME}) == COPY and (copy := fork()):
        # The kernel counts a copy's CPU time only if it is waited for.
        waitpid(copy, 0)
    set_handler(signal.SIGCHLD, on_child)
    pthread_sigmask(signal.SIG_SETMASK, mask)
    channel.take_over()
