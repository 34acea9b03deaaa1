package joust.compiler;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import joust.wire.Json;
import org.jacoco.core.internal.analysis.BranchNames;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Says which lines and branches each of JaCoCo's probes covers. A set of probes covers the union of these. */
final class ProbeGoals {
    private ProbeGoals() {}

    /** For each class, its probes in order. Branches are named as by {@link Coverage}, given the same classes. */
    static Map<String, List<Object>> of(File classes, List<String> names) throws IOException {
        Map<String, List<Object>> all = new TreeMap<>();
        BranchNames before = new BranchNames();
        for (String name : names) {
            ClassNode type = new ClassNode();
            new ClassReader(Files.readAllBytes(new File(classes, name + ".class").toPath())).accept(type, 0);
            if ((type.access & Opcodes.ACC_SYNTHETIC) != 0) {
                continue;
            }
            List<Object> probes = new ArrayList<>();
            // A probe covers code only in its own method, so each method is analysed alone.
            for (MethodNode method : new ArrayList<>(type.methods)) {
                type.methods = Collections.singletonList(method);
                BranchNames after = before.next();
                int count = after.add(name, type::accept, null);
                for (int probe = 0; probe < count; probe++) {
                    boolean[] only = new boolean[count];
                    only[probe] = true;
                    BranchNames found = before.next();
                    found.add(name, type::accept, only);
                    List<Object> lines = new ArrayList<>();
                    found.lines().forEach(line -> lines.add(Json.object("line", line, "taken", found.takenOn(line))));
                    probes.add(lines);
                }
                before = after;
            }
            all.put(name, probes);
        }
        return all;
    }
}
