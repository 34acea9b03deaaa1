package joust.runner;

import joust.wire.Channel;

/** Freezes this JVM so that the harness can have it copied. {@code native/copier.c} does the work. */
final class Copier {
    // native/copier.c has the same numbers.
    private static final int WOKEN = 0;
    private static final int UNSUPPORTED = 1;

    private final Channel channel;
    private final long token;
    /** Why the library could not be loaded, or null. */
    private String loadError;

    private Copier(Channel channel) {
        this.channel = channel;
        token = channel.token();
    }

    @SuppressWarnings("restricted")
    static Copier load(Channel channel, String library) {
        Copier copier = new Copier(channel);
        try {
            System.load(library);
        } catch (LinkageError e) {
            copier.loadError = Failures.message(e);
        }
        return copier;
    }

    /** Blocks until the harness wakes this JVM or makes a copy of it. In a copy, the call returns too. */
    void freeze() {
        int outcome = loadError == null ? freeze(token) : UNSUPPORTED;
        if (outcome != WOKEN) {
            channel.send("cannot_freeze", loadError != null ? "joust's native library does not load: " + loadError
                    : outcome == UNSUPPORTED ? "copying a JVM needs x86-64 and glibc"
                    : "the JVM has too many threads or open files");
        }
    }

    /** Whether any thread has overflowed its stack since the last freeze, even if a test caught the error. */
    static native boolean stackOverflowed();

    private static native int freeze(long token);
}
