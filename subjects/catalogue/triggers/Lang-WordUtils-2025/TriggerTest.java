import static org.junit.Assert.assertFalse;

import org.apache.commons.lang3.text.WordUtils;
import org.junit.Test;

@SuppressWarnings("deprecation")
public class TriggerTest {
    @Test
    public void aWordIsNoRegularExpression() {
        assertFalse(WordUtils.containsAllWords("tilt yard", "t.lt"));
    }
}
