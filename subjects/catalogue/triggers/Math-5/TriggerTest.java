import static org.junit.Assert.assertTrue;

import org.apache.commons.math3.complex.Complex;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void theReciprocalOfZeroIsInfinite() {
        assertTrue(new Complex(0, 0).reciprocal().isInfinite());
    }
}
