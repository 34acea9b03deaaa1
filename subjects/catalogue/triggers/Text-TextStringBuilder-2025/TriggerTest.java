import static org.junit.Assert.assertEquals;

import org.apache.commons.text.TextStringBuilder;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void textCanBeInsertedAtTheEnd() {
        assertEquals("tiltyard", new TextStringBuilder("tilt").insert(4, "yard").toString());
    }
}
