// Copies a running JVM with all of its threads: the native half of joust.runner.Copier.
//
// fork() keeps only the calling thread. So every other thread is first parked in a signal handler, and each copy
// starts a new thread on every parked one's stack and thread-local storage. While threads are parked, nothing here may
// allocate or take a lock, since one of them may hold it.

#define _GNU_SOURCE
#include <stdint.h>

#define EXPORT __attribute__((visibility("default")))

// What freeze() returns. joust.runner.Copier has the same numbers.
enum { WOKEN = 0, UNSUPPORTED = 1, FAILED = 2 };

#if defined(__x86_64__) && defined(__GLIBC__)

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

// The sandbox's init process sends COPY and RESUME. The JDK itself uses SIGRTMAX - 2.
#define PARK (SIGRTMAX - 5)
#define COPY (SIGRTMAX - 6)
#define RESUME (SIGRTMAX - 7)

enum { EVENTS = 4, MAX_THREADS = 1024, MAX_FILES = 4096, MAX_COMPILER_WAITS = 1000, PAGE = 4096, STACK_PROBE_REACH = 512 * 1024 };

// Part of the name of each of HotSpot's compiler threads.
static const char COMPILER[] = "CompilerThre";
// How long compiler threads wait after a wake-up. Most copies end sooner, and would gain nothing from compiling.
static const struct timespec COMPILER_REST = {.tv_nsec = 50 * 1000 * 1000};

struct thread {
    pid_t id;
    // The base of its thread-local storage.
    char name[16];
    void *storage;
    // Where glibc keeps the thread's id. The kernel clears it when the thread ends, which is what a join waits for.
    pid_t *id_address;
    jmp_buf parked_at;
    // The stack on which the thread starts in a copy. It jumps from there to the parked thread's stack at once.
    _Alignas(16) char launch_stack[PAGE];
};

static struct thread threads[MAX_THREADS];
static atomic_int parked, released, freezing;

// A copy shares each open file's position with its original.
static struct {
    int descriptor;
    off_t offset;
} positions[MAX_FILES];
static int position_count;

static struct sigaction jvm_fault_handler;
static volatile sig_atomic_t stack_overflowed;

// Calls `visit` with each numeric name in a folder of /proc. Returns false if that or reading the folder fails.
static bool each_number(const char *folder, bool (*visit)(int)) {
    static _Alignas(struct dirent64) char entries[1 << 16];
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) return false;
    size_t size = 0;
    ssize_t count;
    while ((count = syscall(SYS_getdents64, descriptor, entries + size, sizeof entries - size)) > 0) size += (size_t) count;
    close(descriptor);
    for (size_t at = 0; at < size && count == 0;) {
        const struct dirent64 *entry = (const void *) (entries + at);
        if (entry->d_name[0] != '.' && !visit(atoi(entry->d_name))) return false;
        at += entry->d_reclen;
    }
    return count == 0;
}

// The handler of PARK. It saves what a copy needs to start this thread again, and waits until it is released.
static void park(int signal) {
    (void) signal;
    int saved = errno;
    struct thread *self = &threads[parked];
    self->id = (pid_t) syscall(SYS_gettid);
    __asm__("mov %%fs:0, %0" : "=r"(self->storage));
    prctl(PR_GET_TID_ADDRESS, &self->id_address);
    prctl(PR_GET_NAME, self->name);
    const bool is_compiler = strstr(self->name, COMPILER) != NULL;
    if (_setjmp(self->parked_at) == 0) {
        parked++;
    } else {
        prctl(PR_SET_NAME, self->name);
    }
    while (!released) syscall(SYS_futex, &released, FUTEX_WAIT_PRIVATE, 0, NULL);
    parked--;
    if (is_compiler) syscall(SYS_futex, &freezing, FUTEX_WAIT_PRIVATE, 0, &COMPILER_REST);
    errno = saved;
}

// Waits until the thread is parked. Threads are parked one at a time, so that no two take the same slot.
static bool park_thread(int id) {
    int before = parked;
    if (id == syscall(SYS_gettid)) return true;
    for (int index = 0; index < before; index++) {
        if (threads[index].id == id) return true;
    }
    if (before == MAX_THREADS) return false;
    // A thread that is ending may never handle the signal. After the first try, signal 0 checks that it still exists.
    for (int signal = PARK; parked == before && syscall(SYS_tgkill, getpid(), id, signal) == 0; signal = 0) sched_yield();
    return true;
}

static bool is_busy_compiler(int id) {
    char path[64], status[64] = "";
    snprintf(path, sizeof path, "/proc/self/task/%d/stat", id);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_read = read(descriptor, status, sizeof status - 1) > 0;
    close(descriptor);
    return is_read && strstr(status, COMPILER) != NULL && strstr(status, ") R ") != NULL;
}

static bool await_compiler(int id) {
    for (int waits = 0; waits < MAX_COMPILER_WAITS && is_busy_compiler(id); waits++) usleep(500);
    return true;
}

// Waits for the JIT compiler to be idle. Otherwise each copy would compile the same waiting methods again.
static bool finish_compiling(void) {
    freezing = 1;
    syscall(SYS_futex, &freezing, FUTEX_WAKE_PRIVATE, INT_MAX);
    return each_number("/proc/self/task", await_compiler);
}

static bool park_others(void) {
    released = 0;
    // A thread may start another before it is parked itself.
    for (int before = -1; before != parked;) {
        before = parked;
        if (!each_number("/proc/self/task", park_thread)) return false;
    }
    return true;
}

static void release_others(void) {
    freezing = 0;
    released = 1;
    syscall(SYS_futex, &released, FUTEX_WAKE_PRIVATE, INT_MAX);
    while (parked > 0) sched_yield();
}

static bool note_position(int descriptor) {
    off_t offset = lseek(descriptor, 0, SEEK_CUR);
    if (offset < 0) return true;
    if (position_count == MAX_FILES) return false;
    positions[position_count].descriptor = descriptor;
    positions[position_count++].offset = offset;
    return true;
}

static void restore_positions(void) {
    for (int index = 0; index < position_count; index++) lseek(positions[index].descriptor, positions[index].offset, SEEK_SET);
}

static int revive(void *thread) {
    _longjmp(((struct thread *) thread)->parked_at, 1);
}

// Returns true in the copy. The copy's parent is the sandbox's init process, which ends and reaps it.
static bool make_copy(void) {
    pid_t *id_address = NULL;
    prctl(PR_GET_TID_ADDRESS, &id_address);
    // glibc's fork() would run handlers that take locks, and would reclaim the other threads' stacks.
    long flags = CLONE_PARENT | CLONE_CHILD_SETTID | CLONE_CHILD_CLEARTID | SIGCHLD;
    if (syscall(SYS_clone, flags, NULL, NULL, id_address, NULL) != 0) return false;
    int as_thread = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | CLONE_SETTLS
            | CLONE_PARENT_SETTID | CLONE_CHILD_CLEARTID;
    for (struct thread *thread = threads; thread < threads + parked; thread++) {
        void *stack = thread->launch_stack + sizeof thread->launch_stack;
        if (clone(revive, stack, as_thread, thread, thread->id_address, thread->storage, thread->id_address) < 0) _exit(1);
    }
    return true;
}

// Notes stack overflows. The JVM detects one as a fault in the guard pages just below the stack pointer.
static void on_fault(int signal, siginfo_t *fault, void *context) {
    uintptr_t stack = (uintptr_t) ((ucontext_t *) context)->uc_mcontext.gregs[REG_RSP];
    if (stack + PAGE - (uintptr_t) fault->si_addr < STACK_PROBE_REACH) stack_overflowed = 1;
    jvm_fault_handler.sa_sigaction(signal, fault, context);
}

static void install_handlers(void) {
    struct sigaction parking = {.sa_handler = park, .sa_flags = SA_RESTART};
    sigfillset(&parking.sa_mask);
    sigaction(PARK, &parking, NULL);
    if (jvm_fault_handler.sa_sigaction == NULL) {
        sigaction(SIGSEGV, NULL, &jvm_fault_handler);
        struct sigaction watching = jvm_fault_handler;
        watching.sa_sigaction = on_fault;
        sigaction(SIGSEGV, &watching, NULL);
    }
}

// Stops all threads, sends the event `frozen`, and makes a copy for each COPY signal. Returns in each copy, and in the
// original JVM at RESUME.
static int freeze(uint64_t token) {
    char event[64];
    int length = snprintf(event, sizeof event, "%016llx{\"frozen\":%d}\n", (unsigned long long) token, getpid());
    sigset_t all, before, orders;
    sigfillset(&all);
    sigemptyset(&orders);
    sigaddset(&orders, COPY);
    sigaddset(&orders, RESUME);
    install_handlers();
    pthread_sigmask(SIG_SETMASK, &all, &before);

    position_count = 0;
    bool frozen = finish_compiling() && park_others() && each_number("/proc/self/fd", note_position)
            && write(EVENTS, event, (size_t) length) == length;
    for (bool woken = !frozen; !woken;) {
        int order = sigwaitinfo(&orders, NULL);
        if (order < 0) continue;
        restore_positions();
        woken = order == RESUME || make_copy();
    }
    stack_overflowed = 0;
    release_others();
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return frozen ? WOKEN : FAILED;
}

#else

static const int stack_overflowed = 0;

static int freeze(uint64_t token) {
    (void) token;
    return UNSUPPORTED;
}

#endif

// These functions take and return only numbers, so building them needs no JNI header.

EXPORT int32_t Java_joust_runner_Copier_freeze(void *environment, void *type, int64_t token) {
    (void) environment;
    (void) type;
    return freeze((uint64_t) token);
}

EXPORT uint8_t Java_joust_runner_Copier_stackOverflowed(void *environment, void *type) {
    (void) environment;
    (void) type;
    return stack_overflowed != 0;
}
