import static org.junit.Assert.assertEquals;

import java.util.Optional;
import org.apache.commons.lang3.reflect.TypeUtils;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aGenericClassShowsItsParameterInBrackets() {
        assertEquals("java.util.Optional<T>", TypeUtils.toString(Optional.class));
    }
}
