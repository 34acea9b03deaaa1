import static org.junit.Assert.assertArrayEquals;

import java.nio.charset.StandardCharsets;
import org.apache.commons.codec.net.PercentCodec;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aPlusSurvivesWhereItAlsoStandsForASpace() throws Exception {
        PercentCodec codec = new PercentCodec(null, true);
        byte[] text = "horse + rider".getBytes(StandardCharsets.US_ASCII);
        assertArrayEquals(text, codec.decode(codec.encode(text)));
    }
}
