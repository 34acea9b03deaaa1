package joust.compiler;

import static joust.testing.Fixtures.jarOf;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import joust.testing.Fixtures;

/** A suite that the compiler has compiled against JUnit 4 and 5, and what it reports about each file. */
final class CompiledSuite {
    private final List<Map<String, Object>> reports;
    private final File jar;

    /** Compiles the sources and what is already in {@code folder/suite}. A subject can be in {@code folder/subject}. */
    CompiledSuite(Path folder, String... sources) throws IOException {
        List<File> subject = new ArrayList<>(List.of(folder.resolve("subject").toFile()));
        List.of(org.junit.Test.class, org.junit.jupiter.api.Test.class, org.apiguardian.api.API.class,
                        org.junit.jupiter.params.ParameterizedTest.class,
                                org.junit.platform.commons.JUnitException.class)
                .forEach(type -> subject.add(jarOf(type)));
        jar = folder.resolve("suite.jar").toFile();
        Fixtures.write(folder.resolve("suite"), sources);
        try (Compilation compilation = new Compilation(subject, List.of())) {
            reports = compilation.run(folder.resolve("suite").toFile(), jar, List.of());
        }
    }

    /** One field of the report about the file of a class, as JSON. */
    String report(String type, String field) {
        return Fixtures.json(reports.stream().filter(report -> report.get("path").equals(type + ".java"))
                .findAny().orElseThrow().get(field));
    }

    /** The names of the classes in the jar, in order. */
    List<String> classes() throws IOException {
        try (ZipFile zip = new ZipFile(jar)) {
            return zip.stream().map(ZipEntry::getName).map(name -> name.replace(".class", "")).toList();
        }
    }
}
