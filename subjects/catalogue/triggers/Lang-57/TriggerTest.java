import static org.junit.Assert.assertTrue;

import org.apache.commons.lang.LocaleUtils;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void availabilityCanBeAskedFirst() {
        assertTrue(LocaleUtils.isAvailableLocale(java.util.Locale.US));
    }
}
