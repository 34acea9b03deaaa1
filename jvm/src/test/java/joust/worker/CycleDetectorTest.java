package joust.worker;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.joust.Hooks;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Feeds the detector the samples of made-up loops. */
class CycleDetectorTest {
    private static final Object[] NONE = {};

    private CycleDetector detector;

    @BeforeEach
    void create(@TempDir Path empty) throws IOException {
        detector = new CycleDetector(new HookInstrumenter(new ClassPath(List.of(empty.toString()))));
    }

    private static boolean isProven(IntFunction<CycleDetector.Finding> iteration) {
        return IntStream.range(0, 1000).anyMatch(step -> iteration.apply(step) == CycleDetector.Finding.ENDLESS);
    }

    private static Object[] values(Object... values) {
        return values;
    }

    @Test
    void aLongCycleIsFoundAfterALongStart() {
        assertTrue(isProven(step -> detector.sample(0, values(step < 200 ? -step : step % 100), NONE, NONE, 0)));
    }

    @Test
    void aLoopWhoseNumbersNeverRepeatIsNotProven() {
        assertFalse(isProven(step -> detector.sample(0, values(step), NONE, NONE, 0)));
    }

    @Test
    void theSameValuesAtAnotherLoopHeadProveNothing() {
        assertFalse(isProven(step -> detector.sample(step, values(1), NONE, NONE, 0)));
    }

    @Test
    void anExternalEventInEachIterationPreventsTheProof() {
        assertFalse(isProven(step -> detector.sample(0, values(1), NONE, NONE, step)));
    }

    @Test
    void aChangeInAReachableObjectPreventsTheProof() {
        int[][] nested = {{0}};
        assertFalse(isProven(step -> {
            nested[0][0] = step;
            return detector.sample(0, NONE, NONE, values("label", nested), 0);
        }));
    }

    @Test
    void aVariableThatHoldsANewObjectEachTimePreventsTheProof() {
        assertFalse(isProven(step -> detector.sample(0, NONE, NONE, values(new Object()), 0)));
    }

    @Test
    void anObjectWhoseStateCannotBeSeenPreventsTheProof() {
        File file = new File("name");
        assertFalse(isProven(step -> detector.sample(0, NONE, NONE, values(file), 0)));
    }

    @Test
    void aCounterThatIsNeverReadMayGrow() {
        assertTrue(isProven(step -> detector.sample(0, NONE, values(step), NONE, 0)));
    }

    @Test
    void aGrowingCounterThatIsReadPreventsTheProof() {
        assertFalse(isProven(step -> {
            Hooks.readingCounter(0);
            return detector.sample(0, NONE, values(step), NONE, 0);
        }));
    }
}
