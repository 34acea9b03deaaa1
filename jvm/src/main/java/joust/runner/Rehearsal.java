package joust.runner;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.fail;

import java.io.File;
import java.nio.file.Paths;
import org.junit.FixMethodOrder;
import org.junit.Test;
import org.junit.runners.MethodSorters;

/** A small, typical suite. The classes that a JVM loads to compile or run it go into its class-data archive. */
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

    @Test(timeout = 60_000)
    public void fails() {
        try {
            assertEquals("a", "b");
        } catch (AssertionError e) {
            assertEquals(new File("a").toURI(), Paths.get("a").toUri());
        }
    }
}
