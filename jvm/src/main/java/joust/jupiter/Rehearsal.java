package joust.jupiter;

import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A small, typical JUnit 5 suite. The classes that a JVM loads to run it go into its class-data archive. */
class Rehearsal {
    private StringBuilder text;

    @BeforeEach
    void setUp() {
        text = new StringBuilder("x");
    }

    @AfterEach
    void tearDown() {
        text = null;
    }

    @Test
    void passes() {
        assertAll(() -> assertThrows(NumberFormatException.class, () -> Integer.parseInt(text.toString())));
    }

    @Test
    void fails() {
        assertEquals("y", text.toString());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void rows(int row) {
        assertTrue(row > 0);
    }
}
