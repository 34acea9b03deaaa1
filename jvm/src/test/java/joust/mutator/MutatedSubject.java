package joust.mutator;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.google.gson.FieldNamingPolicy;
import com.google.gson.GsonBuilder;
import java.io.IOException;
import java.joust.Hooks;
import java.joust.Probes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.ZipFile;
import joust.testing.Fixtures;

/** A class under test named {@code Subject}, with all that the mutator makes for it. */
public final class MutatedSubject {
    /** An entry of mutants.json. */
    public record Mutant(String method, String operator, int[] sites, int[] infections, boolean switched) {}

    /** The content of mutants.json. */
    record MutantList(int sites, int ownSite, int[] probeCounts, List<Mutant> mutants) {}

    public final Path classes;
    public final Path schema;
    final Path output;
    final MutantList list;

    /** @param members the body of the class */
    public MutatedSubject(Path folder, String members) throws IOException {
        classes = Fixtures.compile(folder.resolve("classes"), "public class Subject {" + members + "}");
        output = Files.createDirectories(folder.resolve("output"));
        schema = output.resolve("schema");
        Main.make(output, List.of(classes.toString()), List.of("Subject"));
        list = new GsonBuilder().setFieldNamingPolicy(FieldNamingPolicy.LOWER_CASE_WITH_UNDERSCORES).create()
                .fromJson(Files.readString(output.resolve("mutants.json")), MutantList.class);
    }

    /** The number of the only mutant in a method whose operator begins with these letters. */
    public int mutant(String method, String operator) {
        int[] found = IntStream.range(0, list.mutants.size())
                .filter(number -> list.mutants.get(number).method.equals(method))
                .filter(number -> list.mutants.get(number).operator.startsWith(operator))
                .toArray();
        assertEquals(1, found.length, "mutants of " + method + " by " + operator);
        return found[0];
    }

    public BitSet infectionSites(int mutant) {
        BitSet sites = new BitSet();
        IntStream.of(list.mutants.get(mutant).infections).forEach(sites::set);
        return sites;
    }

    /** Clears what the probes have recorded, and switches to a mutant or to {@link Probes#NO_MUTANT}. */
    public void activate(int mutant) {
        Probes.reached = new boolean[list.sites];
        Probes.coverage = new boolean[][] {new boolean[list.probeCounts[0]]};
        Probes.siteListener = site -> {};
        Probes.activeMutant = mutant;
        Hooks.sampling = false;
    }

    Class<?> loadSchema() throws IOException, ClassNotFoundException {
        return Fixtures.load(schema, "Subject");
    }

    /** Loads the mutant's class file from mutants.zip. */
    Class<?> loadMutant(int mutant) throws IOException {
        try (ZipFile zip = new ZipFile(output.resolve("mutants.zip").toFile())) {
            return Fixtures.define(zip.getInputStream(zip.getEntry(mutant + ".class")).readAllBytes());
        }
    }

    static boolean reachedAny(int[] sites) {
        return IntStream.of(sites).anyMatch(site -> Probes.reached[site]);
    }
}
