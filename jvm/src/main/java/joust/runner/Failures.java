package joust.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.runners.model.TestTimedOutException;

/** Describes and classifies a test's failure. The throwable may be the test's own class, whose methods may throw. */
public final class Failures {
    private static final int MAX_CAUSES = 20;
    private static final int MAX_MESSAGE = 400;

    private Failures() {}

    /** The class and message of the failure, cut to a length that suits a report. */
    public static String message(Throwable failure) {
        Throwable cause = failure instanceof ExceptionInInitializerError ? cause(failure) : null;
        String text = summary(failure) + (cause == null ? "" : ": " + summary(cause));
        return text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) + "..." : text;
    }

    /**
     * Whether the test failed because a class or member is missing. An exception in a static initialiser does not
     * count, although Java wraps it in a {@link LinkageError}: it is behaviour of the subject.
     *
     * @param missingMemberErrors the errors about missing members that were created during the test, caught or not
     */
    public static boolean isLinkage(Throwable failure, List<Throwable> missingMemberErrors) {
        if (failure != null && failure.getClass().getName().equals("org.opentest4j.MultipleFailuresError")) {
            // JUnit 5's assertAll. One ordinary failure among its parts makes the whole an ordinary failure, unless
            // some code has caught an error about a missing member: that may be the reason for any part.
            List<Throwable> parts = Arrays.asList(failure.getSuppressed());
            boolean swallowed = missingMemberErrors.stream()
                    .anyMatch(error -> parts.stream().noneMatch(part -> causes(part).contains(error)));
            return swallowed || !parts.isEmpty() && parts.stream().allMatch(
                    part -> isLinkage(part, Collections.emptyList())
                            || !Collections.disjoint(causes(part), missingMemberErrors));
        }
        Throwable error = find(failure, LinkageError.class);
        if (error instanceof ExceptionInInitializerError) {
            error = find(cause(error), LinkageError.class);
        }
        return error != null || !missingMemberErrors.isEmpty();
    }

    /** Whether the test ran out of stack, memory or its own time-out. Instrumented code needs more of all three. */
    public static boolean isExhaustion(Throwable failure) {
        for (Throwable link : causes(failure)) {
            if (link instanceof VirtualMachineError || link instanceof TestTimedOutException
                    || link instanceof TimeoutException) {
                return true;
            }
        }
        return failure != null && failure.getClass().getName().startsWith("org.opentest4j.")
                && isFromAssertTimeout(failure);
    }

    /** JUnit 5's assertTimeout has no exception class of its own, so only the stack trace shows it. */
    private static boolean isFromAssertTimeout(Throwable failure) {
        for (StackTraceElement frame : failure.getStackTrace()) {
            if (!frame.getClassName().startsWith("org.junit.")) {
                break;
            }
            if (frame.getClassName().startsWith("org.junit.jupiter.api.AssertTimeout")) {
                return true;
            }
        }
        return false;
    }

    /** The first throwable of a kind among the failure and its causes, or null. */
    private static Throwable find(Throwable failure, Class<? extends Throwable> kind) {
        for (Throwable link : causes(failure)) {
            if (kind.isInstance(link)) {
                return link;
            }
        }
        return null;
    }

    /** The failure, followed by its causes. The length is limited, since causes can form a cycle. */
    private static List<Throwable> causes(Throwable failure) {
        List<Throwable> links = new ArrayList<>();
        for (Throwable link = failure; link != null && links.size() < MAX_CAUSES; link = cause(link)) {
            links.add(link);
        }
        return links;
    }

    private static Throwable cause(Throwable failure) {
        try {
            return failure.getCause();
        } catch (Throwable unreadable) {
            return null;
        }
    }

    private static String summary(Throwable failure) {
        try {
            String message = failure.getMessage();
            return failure.getClass().getName() + (message == null ? "" : ": " + message);
        } catch (Throwable unreadable) {
            return failure.getClass().getName();
        }
    }
}
