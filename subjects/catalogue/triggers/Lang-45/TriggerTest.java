import static org.junit.Assert.assertEquals;

import org.apache.commons.lang.WordUtils;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aLowerBoundPastTheEndKeepsTheText() {
        assertEquals("tilt", WordUtils.abbreviate("tilt", 9, 12, "~"));
    }
}
