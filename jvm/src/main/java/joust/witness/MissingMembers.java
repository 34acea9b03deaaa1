package joust.witness;

import java.util.ArrayList;
import java.util.List;

/** Recognises the JDK's errors about members that the fixed version has and the buggy version lacks. */
final class MissingMembers {
    private final List<String> types = new ArrayList<>();
    private final List<String> names = new ArrayList<>();

    /**
     * @param members each as {@code internal/Name.member}, or {@code internal/Name.} if the class's modifiers or
     *     supertypes differ
     */
    MissingMembers(List<String> members) {
        for (String member : members) {
            types.add(member.substring(0, member.indexOf('.')).replace('/', '.'));
            names.add(member.substring(member.indexOf('.') + 1));
        }
    }

    /** Whether an error is about a missing member. Only its message names the member, so that is searched. */
    boolean matches(Throwable thrown) {
        boolean aboutMember = thrown instanceof NoSuchMethodException || thrown instanceof NoSuchFieldException;
        boolean aboutClass = thrown instanceof IncompatibleClassChangeError || thrown instanceof VerifyError
                || thrown instanceof IllegalAccessException || thrown instanceof InstantiationException;
        if (!aboutMember && !aboutClass || thrown.getMessage() == null) {
            return false;
        }
        String message = thrown.getMessage().replace('/', '.');
        for (int index = 0; index < names.size(); index++) {
            String name = names.get(index);
            boolean namesType = hasWord(message, types.get(index));
            // A member may be named through a subclass, so its name is enough. But every class has an <init>.
            boolean namesMember = !name.isEmpty() && hasWord(message, name) && (namesType || !name.equals("<init>"));
            if (namesMember || aboutClass && namesType) {
                return true;
            }
        }
        return false;
    }

    private static boolean hasWord(String text, String word) {
        for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
            int end = at + word.length();
            if ((at == 0 || !Character.isJavaIdentifierPart(text.charAt(at - 1)))
                    && (end == text.length() || !Character.isJavaIdentifierPart(text.charAt(end)))) {
                return true;
            }
        }
        return false;
    }
}
