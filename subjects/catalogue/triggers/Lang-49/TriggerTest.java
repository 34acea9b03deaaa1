import static org.junit.Assert.assertEquals;

import org.apache.commons.lang.math.Fraction;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void zeroReducesToADenominatorOfOne() {
        assertEquals(1, Fraction.getFraction(0, 100).reduce().getDenominator());
    }
}
