import static org.junit.Assert.assertEquals;

import org.apache.commons.math3.fraction.Fraction;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aLargePercentageDoesNotOverflow() {
        assertEquals(1e11, new Fraction(1000000000, 1).percentageValue(), 1);
    }
}
