import static org.junit.Assert.assertEquals;

import org.json.CDL;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aLastRowMayEndInAnEmptyCell() {
        assertEquals(2, CDL.toJSONArray("knight,horse\nKay,bay\nBors,").length());
    }
}
