package joust.wire;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.junit.jupiter.api.Test;

class RequestTest {
    /** The unit test of the Rust side writes this line. */
    private final Request request = new Request("limit=7\tpaths=a=b\tpaths=c\\td\\\\n\\r\\n\tverb=plan");

    @Test
    void aValueMayHoldAnyText() {
        assertEquals("plan", request.verb);
        assertEquals(7, request.number("limit"));
        assertEquals(List.of("a=b", "c\td\\n\r\n"), request.texts("paths"));
    }

    @Test
    void anEmptyListDiffersFromAListOfOneEmptyText() {
        assertArrayEquals(new int[0], request.numbers("empty"));
        assertEquals(List.of("", "1"), new Request("probes=\tprobes=1\tverb=count").texts("probes"));
    }

    @Test
    void aSingleValueMustBeThereExactlyOnce() {
        assertThrows(IllegalArgumentException.class, () -> request.text("paths"));
        assertThrows(IllegalArgumentException.class, () -> request.text("empty"));
    }
}
