import static org.junit.Assert.assertTrue;

import org.apache.commons.validator.routines.ISINValidator;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aBlankBeforeTheCountryIsIgnored() {
        assertTrue(ISINValidator.getInstance(true).isValid(" GB0000000009"));
    }
}
