import static org.junit.Assert.assertTrue;

import org.jsoup.nodes.DocumentType;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void aSystemIdWithAQuoteGetsTheOtherQuotes() {
        assertTrue(new DocumentType("lists", "", "a\"b").outerHtml().endsWith(" 'a\"b'>"));
    }
}
