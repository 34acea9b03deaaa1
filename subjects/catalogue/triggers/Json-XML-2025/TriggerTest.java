import static org.junit.Assert.assertEquals;

import org.json.XML;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void theWordNullStaysTextIfStringsAreKept() {
        assertEquals("null", XML.toJSONObject("<score>null</score>", true).get("score"));
    }
}
