package joust.runner;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

/** A typical suite in small. The classes that a JVM loads to compile or run it go into that JVM's shared archive. */
@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class Rehearsal {
    @Test
    public void passes() {
        try {
            assertEquals("'" + 1.5 + "'", String.format("%s", Integer.parseInt("x")));
            fail();
        } catch (NumberFormatException e) {
            assertEquals(0.5, Double.parseDouble("0.5"), 0);
        }
    }

    @Test(timeout = 60_000, expected = AssertionError.class)
    public void fails() {
        assertEquals("a", "b");
    }
}
