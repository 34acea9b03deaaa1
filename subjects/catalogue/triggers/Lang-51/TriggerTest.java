import static org.junit.Assert.assertFalse;

import org.apache.commons.lang.BooleanUtils;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void threeLettersOfTrueAreFalse() {
        assertFalse(BooleanUtils.toBoolean("tru"));
    }
}
