import static org.junit.Assert.assertEquals;

import org.apache.commons.codec.language.Metaphone;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void anOpeningChSoundsAsX() {
        assertEquals("XRJR", new Metaphone().metaphone("charger"));
    }
}
