import static org.junit.Assert.assertEquals;

import org.joda.time.DateTimeZone;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void anOffsetCanBeLessThanAnHourWest() {
        assertEquals("-00:15", DateTimeZone.forOffsetHoursMinutes(0, -15).getID());
    }
}
