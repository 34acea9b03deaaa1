package joust.runner;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.junit.runners.model.TestTimedOutException;

/** Reads throwables that tests made, whose own methods cannot be trusted to return. */
public final class Failures {
    private static final int MAX_CAUSES = 20;
    private static final int MAX_MESSAGE = 400;

    private Failures() {}

    public static String message(Throwable failure) {
        Throwable cause = failure instanceof ExceptionInInitializerError ? cause(failure) : null;
        String text = summary(failure) + (cause == null ? "" : ": " + summary(cause));
        return text.length() > MAX_MESSAGE ? text.substring(0, MAX_MESSAGE) + "..." : text;
    }

    /**
     * Whether the test met a class or member that is not there. A static initialiser that throws is behaviour, although
     * Java files its error under linkage.
     *
     * @param missing the signs of that which were made during the test, whatever became of them
     */
    public static boolean isLinkage(Throwable failure, List<Throwable> missingMemberErrors) {
        if (failure != null && failure.getClass().getName().equals("org.opentest4j.MultipleFailuresError")) {
            // JUnit 5's assertAll. One of its assertions that plainly fails is enough, unless a sign was swallowed.
            List<Throwable> parts = Arrays.asList(failure.getSuppressed());
            boolean swallowed = missingMemberErrors.stream().anyMatch(error -> parts.stream().noneMatch(part -> causes(part).contains(error)));
            return swallowed || !parts.isEmpty()
                    && parts.stream().allMatch(part -> isLinkage(part, Collections.emptyList()) || !Collections.disjoint(causes(part), missingMemberErrors));
        }
        Throwable error = find(failure, LinkageError.class);
        return !missingMemberErrors.isEmpty() || (error instanceof ExceptionInInitializerError ? find(cause(error), LinkageError.class) : error) != null;
    }

    /** Whether the test ran out of stack, memory or its own time, all of which instrumented code uses more of. */
    public static boolean isExhaustion(Throwable failure) {
        for (Throwable link : causes(failure)) {
            if (link instanceof VirtualMachineError || link instanceof TestTimedOutException || link instanceof TimeoutException) {
                return true;
            }
        }
        return failure != null && failure.getClass().getName().startsWith("org.opentest4j.") && isFromAssertTimeout(failure);
    }

    /** JUnit 5's assertTimeout has no exception of its own. */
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

    /** The failure itself first. */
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
