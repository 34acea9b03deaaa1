package joust.witness;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

/** Tests which errors are put down to a member that the buggy version lacks. */
class MissingMembersTest {
    private final MissingMembers missing =
            new MissingMembers(List.of("shop/Till.total", "shop/Cart.<init>", "shop/Tax."));

    @Test
    void theJdksErrorsAboutAMissingMemberMatchThroughAnyClass() {
        assertTrue(missing.matches(assertThrows(NoSuchMethodException.class, () -> String.class.getMethod("total"))));
        assertTrue(missing.matches(assertThrows(NoSuchFieldException.class, () -> String.class.getField("total"))));
        assertTrue(missing.matches(new NoSuchMethodError("'int shop.FancyTill.total()'")));
    }

    @Test
    void onlyAWholeWordMatches() {
        assertFalse(missing.matches(new NoSuchMethodException("shop.Till.subtotal()")));
        assertFalse(missing.matches(new NoSuchMethodException("shop.Till.totals()")));
        assertTrue(missing.matches(new NoSuchMethodException("subtotal.Till.total()")));
    }

    @Test
    void aConstructorMatchesOnlyWithItsClass() {
        assertTrue(missing.matches(new NoSuchMethodException("shop.Cart.<init>(int)")));
        assertFalse(missing.matches(new NoSuchMethodException("shop.Other.<init>(int)")));
    }

    @Test
    void aChangedDeclarationMatchesOnlyErrorsAboutTheClass() {
        assertTrue(missing.matches(new VerifyError("Type 'shop/Tax' is not assignable")));
        assertFalse(missing.matches(new NoSuchMethodException("shop.Tax.rate()")));
    }

    @Test
    void otherErrorsAndErrorsWithoutAMessageDoNotMatch() {
        assertFalse(missing.matches(new ExceptionInInitializerError("shop.Till.total")));
        assertFalse(missing.matches(new NoSuchMethodError()));
    }
}
