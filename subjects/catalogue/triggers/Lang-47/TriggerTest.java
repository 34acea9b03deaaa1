import static org.junit.Assert.assertEquals;

import org.apache.commons.lang.text.StrBuilder;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void nullIsPaddedLikeEmptyText() {
        assertEquals("...", new StrBuilder().appendFixedWidthPadLeft(null, 3, '.').toString());
    }
}
