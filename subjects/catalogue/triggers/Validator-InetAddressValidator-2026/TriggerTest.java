import static org.junit.Assert.assertFalse;

import org.apache.commons.validator.routines.InetAddressValidator;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aGroupOfAnAddressHasNoSign() {
        assertFalse(InetAddressValidator.getInstance().isValidInet6Address("2001:db8::+7"));
    }
}
