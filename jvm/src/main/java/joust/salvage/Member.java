package joust.salvage;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/** One declaration of a source file, from its first annotation to its end. */
public final class Member {
    public enum Kind { PACKAGE, IMPORT, TYPE, METHOD, OTHER }

    public final Kind kind;
    /** For anything but a type or a method, its first words. */
    public final String name;
    final boolean isPublic;
    final int start;
    int end;
    /** Null at the top level. */
    final Member owner;
    /** {@code class} or {@code interface} for a type whose members are listed, and else null. */
    String keyword;
    final List<Member> members = new ArrayList<>();

    Member(Kind kind, String name, boolean isPublic, int start, Member owner) {
        this.kind = kind;
        this.name = name;
        this.isPublic = isPublic;
        this.start = start;
        this.owner = owner;
    }

    /** It and all that it holds. An owner comes before its members. */
    public Stream<Member> withMembers() {
        return Stream.concat(Stream.of(this), members.stream().flatMap(Member::withMembers));
    }

    public String text(String source) {
        return source.substring(start, end);
    }

    /** The source without these members. Their line ends stay, so every other line keeps its number. */
    public static String cut(String source, Collection<Member> members) {
        boolean[] isCut = new boolean[source.length()];
        members.forEach(member -> Arrays.fill(isCut, member.start, member.end, true));
        StringBuilder rest = new StringBuilder();
        for (int at = 0; at < isCut.length; at++) {
            if (!isCut[at] || JavaText.isLineEnd(source.charAt(at))) {
                rest.append(source.charAt(at));
            }
        }
        return rest.toString();
    }
}
