package joust.runner;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTimeout;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.runners.model.TestTimedOutException;

/** Tests how failures are described and classified. */
class FailuresTest {
    private static final class Unreadable extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            throw new IllegalStateException();
        }

        @Override
        public synchronized Throwable getCause() {
            throw new IllegalStateException();
        }
    }

    private static Throwable failureOfAssertAll(Throwable... parts) {
        return assertThrows(AssertionError.class, () -> assertAll(Arrays.stream(parts).map(part -> () -> {
            throw part;
        })));
    }

    @Test
    void theMessageOfAFailedInitialiserShowsItsCause() {
        assertEquals("java.lang.ExceptionInInitializerError: java.lang.ArithmeticException: zero",
                Failures.message(new ExceptionInInitializerError(new ArithmeticException("zero"))));
    }

    @Test
    void aLongMessageIsCut() {
        assertEquals("java.lang.Error: " + "x".repeat(383) + "...", Failures.message(new Error("x".repeat(5000))));
    }

    @Test
    void aThrowableWhoseMethodsThrowIsStillDescribed() {
        assertEquals(Unreadable.class.getName(), Failures.message(new Unreadable()));
        assertFalse(Failures.isLinkage(new Unreadable(), List.of()));
    }

    @Test
    void aCycleOfCausesEnds() {
        Throwable first = new Error();
        first.initCause(new Error(first));
        assertFalse(Failures.isExhaustion(first));
    }

    @Test
    void aMissingMemberIsLinkageWhetherItIsWrappedOrCaught() {
        assertTrue(Failures.isLinkage(new AssertionError(new NoSuchMethodError()), List.of()));
        assertTrue(Failures.isLinkage(new AssertionError(), List.of(new NoSuchMethodError())));
        assertFalse(Failures.isLinkage(new AssertionError(), List.of()));
    }

    @Test
    void aFailedInitialiserIsLinkageOnlyIfItsCauseIs() {
        assertFalse(Failures.isLinkage(new ExceptionInInitializerError(new ArithmeticException()), List.of()));
        assertTrue(Failures.isLinkage(new ExceptionInInitializerError(new NoSuchFieldError()), List.of()));
    }

    @Test
    void oneOrdinaryFailureInAssertAllCountsUnlessAMissingMemberWasCaught() {
        Throwable missing = new NoSuchMethodError();
        assertTrue(Failures.isLinkage(failureOfAssertAll(missing), List.of(missing)));
        assertFalse(Failures.isLinkage(failureOfAssertAll(missing, new AssertionError()), List.of(missing)));
        assertTrue(Failures.isLinkage(failureOfAssertAll(new AssertionError()), List.of(missing)));
    }

    @Test
    void runningOutOfStackOrTimeIsExhaustion() {
        assertTrue(Failures.isExhaustion(new RuntimeException(new StackOverflowError())));
        assertTrue(Failures.isExhaustion(new TestTimedOutException(1, TimeUnit.SECONDS)));
        assertTrue(Failures.isExhaustion(
                assertThrows(AssertionError.class, () -> assertTimeout(Duration.ZERO, () -> Thread.sleep(5)))));
    }

    @Test
    void anOrdinaryFailureInsideAssertTimeoutIsNoExhaustion() {
        assertFalse(Failures.isExhaustion(assertThrows(AssertionError.class, () -> assertTimeout(
                Duration.ofMinutes(1), () -> {
                    fail();
                }))));
    }
}
