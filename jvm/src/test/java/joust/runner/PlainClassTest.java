package joust.runner;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.Assume;
import org.junit.jupiter.api.Test;
import org.junit.runner.Description;
import org.junit.runner.Request;

/** Tests that a plain class runs as it does under JUnit 4. */
class PlainClassTest {
    private static final List<String> METHODS = List.of("usesInstance", "skips", "interrupts", "fails");

    public static class Plain {
        private int uses;

        @org.junit.Test
        public void usesInstance() {
            uses++;
            assertEquals(1, uses);
        }

        @org.junit.Test
        public void skips() {
            Assume.assumeTrue(false);
        }

        @org.junit.Test
        public void interrupts() {
            Thread.currentThread().interrupt();
        }

        @org.junit.Test
        public void fails() {
            throw new IllegalStateException("own");
        }
    }

    private static PlainClass plain(String style) {
        List<PlannedClass> plan = new ArrayList<>();
        PlannedClass.add(plan, Plain.class.getName(), style, METHODS);
        return PlainClass.of(plan.get(0), Plain.class);
    }

    private static List<String> order(String style) {
        return Arrays.stream(plain(style).order).map(METHODS::get).toList();
    }

    @Test
    void theOrderIsJunits() {
        List<Description> junit = Request.aClass(Plain.class).getRunner().getDescription().getChildren();
        assertEquals(junit.stream().map(Description::getMethodName).toList(), order("by_hash"));
        assertEquals(METHODS.stream().sorted().toList(), order("by_name"));
    }

    @Test
    void aTestLeavesNeitherItsInstanceNorAnInterruptToTheNext() {
        PlainClass plain = plain("by_name");
        assertNull(plain.runTest(METHODS.indexOf("usesInstance")));
        assertNull(plain.runTest(METHODS.indexOf("usesInstance")));
        assertNull(plain.runTest(METHODS.indexOf("interrupts")));
        assertFalse(Thread.interrupted());
    }

    @Test
    void anExceptionIsAFailureButAFalseAssumptionIsNot() {
        assertEquals("own", plain("by_name").runTest(METHODS.indexOf("fails")).getMessage());
        assertNull(plain("by_name").runTest(METHODS.indexOf("skips")));
    }
}
