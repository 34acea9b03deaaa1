package java.joust;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;

/** Watches a run from a class loader of its own, so that the tests see none of its libraries. */
public interface Plugin {
    /** @param events takes the name of an event for the harness */
    void install(Instrumentation instrumentation, List<String> arguments, Consumer<String> events) throws IOException;

    /** Called as each test begins, with its number. */
    default void testStarting(int test) {}

    /** The signs of a missing class or member that have been made since the last call. */
    default List<Throwable> takeMissingMemberErrors() {
        return Collections.emptyList();
    }
}
