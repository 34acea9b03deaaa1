import static org.junit.Assert.assertTrue;

import org.apache.commons.cli.Option;
import org.apache.commons.cli.OptionGroup;
import org.apache.commons.cli.Options;
import org.junit.Test;

public class TriggerTest {
    @Test
    public void anOptionInAGroupIsNoLongerRequiredByItself() {
        Option lance = new Option("l", "with a lance");
        lance.setRequired(true);
        Options options = new Options().addOption(lance).addOptionGroup(new OptionGroup().addOption(lance));
        assertTrue(options.getRequiredOptions().isEmpty());
    }
}
