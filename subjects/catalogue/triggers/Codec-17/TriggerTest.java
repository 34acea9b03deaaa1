import static org.junit.Assert.assertNull;

import org.apache.commons.codec.binary.StringUtils;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void nullBytesDecodeToNull() {
        assertNull(StringUtils.newStringIso8859_1(null));
    }
}
