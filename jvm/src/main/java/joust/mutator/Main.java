package joust.mutator;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import joust.wire.Json;
import org.pitest.mutationtest.engine.MutationDetails;

/**
 * The mutator: makes a subject's mutants and instrumented classes. It reads the subject's classes and never loads them.
 *
 * <p>Its arguments are the output folder, the class path (the subject's own classes first), the internal name of the
 * class under test, and then the internal names of that class and of all that may be nested in it.
 *
 * <p>It writes {@code mutants.json}, {@code mutants.zip} with PIT's class file for each mutant, {@code coverage/} with
 * JaCoCo's instrumented classes, {@code schema/} with each mutant schema, and {@code placebo/} with each
 * {@link Placebo}.
 */
public final class Main {
    private Main() {}

    /**
     * The exit code for classes that cannot be processed. The harness takes any other failure for a fault of the
     * machine.
     */
    private static final int EXIT_UNPROCESSABLE = 65;

    public static void main(String[] args) throws IOException {
        try {
            Path classes = Paths.get(args[1].split(":")[0]);
            List<String> types = Arrays.stream(args).skip(3)
                    .filter(type -> Nesting.liesIn(type, args[2], name -> read(classes, name)))
                    .collect(Collectors.toList());
            make(Paths.get(args[0]), Arrays.asList(args[1].split(":")), types);
        } catch (RuntimeException | LinkageError unprocessable) {
            unprocessable.printStackTrace();
            System.exit(EXIT_UNPROCESSABLE);
        }
    }

    private static byte[] read(Path classes, String type) {
        try {
            return Files.readAllBytes(classes.resolve(type + ".class"));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static void make(Path out, List<String> classpath, List<String> types) throws IOException {
        Pit pit = new Pit(classpath, types);
        List<MutationDetails> mutants = pit.mutants();
        List<Map<String, Object>> listed = new ArrayList<>();
        List<Integer> probeCounts = new ArrayList<>();
        ProbeSites sites = new ProbeSites();
        // Each mutant's own class file reports at this site.
        int ownSite = sites.next();
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(out.resolve("mutants.zip")))) {
            zip.setLevel(1);
            for (String type : types) {
                byte[] original = pit.original(type);
                SchemaBuilder schema = new SchemaBuilder(original, sites);
                List<SchemaBuilder.SchemaMutant> schemaMutants = new ArrayList<>();
                List<Boolean> reporting = new ArrayList<>();
                List<MutationDetails> own = mutants.stream()
                        .filter(mutant -> mutant.getClassName().asInternalName().equals(type))
                        .collect(Collectors.toList());
                for (MutationDetails mutant : own) {
                    int number = listed.size() + schemaMutants.size();
                    byte[] mutated = pit.mutated(mutant);
                    MutantClassFile file = new MutantClassFile(mutated, SchemaBuilder.key(mutant));
                    SchemaBuilder.SchemaMutant schemaMutant = schema.add(number, mutant, file.code);
                    byte[] withReport = file.writeWithReports(schemaMutant.patch, ownSite);
                    zip.putNextEntry(new ZipEntry(number + ".class"));
                    zip.write(withReport == null ? mutated : withReport);
                    schemaMutants.add(schemaMutant);
                    reporting.add(withReport != null);
                }
                write(out.resolve("placebo"), type, Placebo.of(original));
                CoverageProbes coverage = new CoverageProbes(probeCounts.size());
                write(out.resolve("coverage"), type, coverage.addTo(original));
                probeCounts.add(coverage.count);
                write(out.resolve("schema"), type, schema.write(coverage, pit.hierarchy()));
                if (coverage.count != probeCounts.get(probeCounts.size() - 1)) {
                    throw new IllegalStateException("the schema of " + type + " has other probes than the class");
                }
                for (int i = 0; i < own.size(); i++) {
                    listed.add(describe(own.get(i), schemaMutants.get(i), reporting.get(i)));
                }
            }
        }
        Object all = Json.object(
                "types", types,
                "sites", sites.count(),
                "own_site", ownSite,
                "probe_counts", probeCounts,
                "mutants", listed);
        Files.write(out.resolve("mutants.json"),
                Json.write(new StringBuilder(), all).toString().getBytes(StandardCharsets.US_ASCII));
    }

    private static Map<String, Object> describe(
            MutationDetails mutant, SchemaBuilder.SchemaMutant schemaMutant, boolean reportsUse) {
        return Json.object(
                "class", mutant.getClassName().asJavaName(),
                "method", mutant.getMethod(),
                "descriptor", mutant.getId().getLocation().getMethodDesc(),
                "indexes", mutant.getId().getIndexes(),
                "line", mutant.getLineNumber(),
                "operator", mutant.getMutator().substring(mutant.getMutator().lastIndexOf('.') + 1),
                "description", mutant.getDescription(),
                "sites", schemaMutant.sites,
                "infections", schemaMutant.infectionSites,
                "switched", schemaMutant.switched,
                "guards_cache", schemaMutant.guardsCache,
                "reports_use", reportsUse);
    }

    private static void write(Path folder, String type, byte[] bytes) throws IOException {
        Path file = folder.resolve(type + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }
}
