package joust.compiler;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import joust.salvage.MemberDropper;
import joust.salvage.SalvageStep;
import joust.salvage.SourceCompiler;
import joust.salvage.Unwrapper;
import joust.wire.Json;

/** Salvages a suite in memory, and tells the harness which files to write and to remove. */
final class SuiteSalvage {
    private SuiteSalvage() {}

    static Map<String, Object> unwrap(Path suite, String subjectClass) throws IOException {
        Map<String, String> before = read(suite, Unwrapper::mayHoldTests);
        Map<String, String> after = new TreeMap<>(before);
        return report(before, after, Unwrapper.unwrap(after, subjectClass));
    }

    static Map<String, Object> dropUncompilable(Path suite, SourceCompiler compiler) throws IOException {
        Map<String, String> before = read(suite, path -> path.endsWith(".java") && !path.endsWith("module-info.java"));
        Map<String, String> after = new TreeMap<>(before);
        return report(before, after, MemberDropper.dropUncompilable(after, compiler));
    }

    private static Map<String, String> read(Path suite, Predicate<String> isWanted) throws IOException {
        Map<String, String> texts = new TreeMap<>();
        try (Stream<Path> tree = Files.walk(suite)) {
            for (Path file : tree.filter(Files::isRegularFile).collect(Collectors.toList())) {
                String path = suite.relativize(file).toString();
                try {
                    if (isWanted.test(path)) {
                        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
                        texts.put(path, StandardCharsets.UTF_8.newDecoder().decode(bytes).toString());
                    }
                } catch (CharacterCodingException notUtf8) {
                    // The file stays as it is, and the harness has reported it.
                }
            }
        }
        return texts;
    }

    private static Map<String, Object> report(
            Map<String, String> before, Map<String, String> after, List<SalvageStep> steps) {
        Map<String, String> written = new TreeMap<>(after);
        written.entrySet().removeIf(file -> file.getValue().equals(before.get(file.getKey())));
        List<String> removed = new ArrayList<>(before.keySet());
        removed.removeIf(after::containsKey);
        List<Object> described = new ArrayList<>();
        for (SalvageStep step : steps) {
            String action = step.action.name().toLowerCase(Locale.ROOT);
            described.add(Json.object("file", step.file, "action", action, "what", step.what, "reason", step.reason));
        }
        return Json.object("written", written, "removed", removed, "steps", described);
    }
}
