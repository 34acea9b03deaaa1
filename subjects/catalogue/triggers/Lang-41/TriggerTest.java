import static org.junit.Assert.assertEquals;

import org.apache.commons.lang.ClassUtils;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void theShortNameOfAnArrayHasBrackets() {
        assertEquals("Thread[]", ClassUtils.getShortClassName(Thread[].class));
    }
}
