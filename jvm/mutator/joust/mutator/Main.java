package joust.mutator;

import java.io.IOException;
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
import org.jacoco.core.instr.Instrumenter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.pitest.mutationtest.engine.MutationDetails;

/**
 * Makes all that is made once for a subject. It reads the subject's classes and never loads them.
 *
 * <p>Arguments: the output folder, the class path (the subject's own classes first), and the internal names of the
 * classes under test. It writes {@code mutants.json}, {@code mutants.zip} with PIT's class file for each mutant,
 * {@code coverage/} with JaCoCo's instrumented classes, and {@code switched/} with all mutants behind a switch.
 */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Path out = Paths.get(args[0]);
        List<String> types = Arrays.asList(args).subList(2, args.length);
        Pit pit = new Pit(Arrays.asList(args[1].split(":")), types);
        List<MutationDetails> mutants = pit.mutants();
        List<Map<String, Object>> listed = new ArrayList<>();
        Sites sites = new Sites();
        try (ZipOutputStream zip = new ZipOutputStream(Files.newOutputStream(out.resolve("mutants.zip")))) {
            zip.setLevel(1);
            for (String type : types) {
                byte[] original = pit.original(type);
                Switchboard board = new Switchboard(original, sites);
                List<Switchboard.Entry> entries = new ArrayList<>();
                List<MutationDetails> own = mutants.stream()
                        .filter(mutant -> mutant.getClassName().asInternalName().equals(type))
                        .collect(Collectors.toList());
                for (MutationDetails mutant : own) {
                    int number = listed.size() + entries.size();
                    byte[] bytes = pit.mutated(mutant);
                    zip.putNextEntry(new ZipEntry(number + ".class"));
                    zip.write(bytes);
                    entries.add(board.add(number, mutant, bytes));
                }
                write(out.resolve("switched"), type, board.write(pit.hierarchy()));
                write(out.resolve("coverage"), type, new Instrumenter(Main::fetchProbes).instrument(original, type));
                for (int i = 0; i < own.size(); i++) {
                    listed.add(describe(own.get(i), entries.get(i)));
                }
            }
        }
        StringBuilder json = Json.write(new StringBuilder(), Json.object("sites", sites.count(), "mutants", listed));
        Files.write(out.resolve("mutants.json"), json.toString().getBytes(StandardCharsets.US_ASCII));
    }

    private static Map<String, Object> describe(MutationDetails mutant, Switchboard.Entry entry) {
        return Json.object(
                "class", mutant.getClassName().asJavaName(),
                "method", mutant.getMethod(),
                "descriptor", mutant.getId().getLocation().getMethodDesc(),
                "indexes", mutant.getId().getIndexes(),
                "line", mutant.getLineNumber(),
                "operator", mutant.getMutator().substring(mutant.getMutator().lastIndexOf('.') + 1),
                "description", mutant.getDescription(),
                "sites", entry.sites,
                "switched", entry.switched,
                "guards_cache", entry.guardsCache);
    }

    /** Has JaCoCo's code ask joust's probes, not JaCoCo's agent, for its array. Returns the stack that this takes. */
    private static int fetchProbes(long id, String type, int count, MethodVisitor code) {
        code.visitLdcInsn(type);
        code.visitLdcInsn(count);
        code.visitMethodInsn(Opcodes.INVOKESTATIC, Sites.PROBES, "coverage", "(Ljava/lang/String;I)[Z", false);
        return 2;
    }

    private static void write(Path folder, String type, byte[] bytes) throws IOException {
        Path file = folder.resolve(type + ".class");
        Files.createDirectories(file.getParent());
        Files.write(file, bytes);
    }
}
