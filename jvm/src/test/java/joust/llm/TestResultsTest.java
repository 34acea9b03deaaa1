package joust.llm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class TestResultsTest {
    private static String read(String... events) {
        TestResults results = TestResults.of(List.of(events), "First");
        return results.passed + " pass" + results.failures.stream()
                .map(it -> ", " + it.className + "#" + it.method + ": " + it.message)
                .collect(Collectors.joining());
    }

    @Test
    void aFailedTestDoesNotPassAndItsMessageIsTheSameInEveryRun() {
        assertEquals(
                "1 pass, A#b: was Till@hash",
                read("started\tA\ta\t", "finished\tA\ta\t", "started\tA\tb\t", "failed\tA\tb\twas Till@1b6d3586",
                        "finished\tA\tb\t", "done\tA\t\t"));
    }

    @Test
    void aRunThatBreaksOffFailsTheOpenTestOrElseItsClass() {
        String message = ": it ends the JVM, or takes over 5 s";
        assertEquals("0 pass, A#a" + message, read("started\tA\ta\t"));
        assertEquals("1 pass, A#" + message, read("started\tA\ta\t", "finished\tA\ta\t"));
        assertEquals("0 pass, First#" + message, read());
    }
}
