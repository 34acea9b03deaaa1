package joust.runner;

import java.util.Arrays;

/** Reads throwables that tests made, whose own methods cannot be trusted to return. */
public final class Failures {
    private static final int MAX_CAUSES = 20;
    private static final int MAX_MESSAGE = 400;

    private Failures() {}

    public static String message(Throwable failure) {
        Throwable cause = failure instanceof ExceptionInInitializerError ? cause(failure) : null;
        String text = line(failure) + (cause == null ? "" : ": " + line(cause));
        return text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) + "..." : text;
    }

    /**
     * Whether the test met a class or member that is not there. A static initialiser that throws is behaviour, although
     * Java files its error under linkage.
     */
    public static boolean isLinkage(Throwable failure) {
        if (failure != null && failure.getClass().getName().equals("org.opentest4j.MultipleFailuresError")) {
            // JUnit 5's assertAll. One of its assertions that plainly fails is enough.
            return failure.getSuppressed().length > 0 && Arrays.stream(failure.getSuppressed()).allMatch(Failures::isLinkage);
        }
        Throwable error = find(failure, LinkageError.class);
        return error instanceof ExceptionInInitializerError ? find(cause(error), LinkageError.class) != null : error != null;
    }

    /** The first throwable of a kind among the failure and its causes, or null. */
    public static Throwable find(Throwable failure, Class<? extends Throwable> kind) {
        Throwable link = failure;
        for (int depth = 0; link != null && depth < MAX_CAUSES; depth++, link = cause(link)) {
            if (kind.isInstance(link)) {
                return link;
            }
        }
        return null;
    }

    private static Throwable cause(Throwable failure) {
        try {
            return failure.getCause();
        } catch (Throwable unreadable) {
            return null;
        }
    }

    private static String line(Throwable failure) {
        try {
            String message = failure.getMessage();
            return failure.getClass().getName() + (message == null ? "" : ": " + message);
        } catch (Throwable unreadable) {
            return failure.getClass().getName();
        }
    }
}
