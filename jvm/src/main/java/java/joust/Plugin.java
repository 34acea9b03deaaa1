package java.joust;

import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Watches a run of the runner. It has a class loader of its own, so that the tests see none of its libraries. */
public interface Plugin {
    /**
     * Called once, before the first test.
     *
     * @param fields those of the request that asks for the plugin
     * @param events sends an event to the harness, by its name
     */
    void install(Instrumentation instrumentation, Map<String, List<String>> fields, Consumer<String> events)
            throws IOException;

    /** Called as each test begins, with its number. */
    default void testStarting(int test) {}

    /** Called before a failure is reported. */
    default void testFailed(Throwable failure) {}

    /** The errors about a missing class or member that were created since the last call. */
    default List<Throwable> takeMissingMemberErrors() {
        return Collections.emptyList();
    }
}
