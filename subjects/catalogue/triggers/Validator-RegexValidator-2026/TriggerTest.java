import static org.junit.Assert.assertEquals;

import org.apache.commons.validator.routines.RegexValidator;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aMatchWithoutItsOptionalGroupIsValid() {
        assertEquals("", new RegexValidator("lance(s)?").validate("lance"));
    }
}
