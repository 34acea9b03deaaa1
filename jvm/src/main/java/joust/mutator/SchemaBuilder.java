package joust.mutator;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.IincInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.mutationtest.engine.MutationDetails;

/**
 * Builds a mutant schema: one class that holds all of its mutants, and JaCoCo's probes. Each mutated instruction is
 * replaced by a switch on the number of the active mutant. The class gains no field and no method.
 */
final class SchemaBuilder {
    /** What the schema knows about one mutant. */
    static final class SchemaMutant {
        /** The sites that report reaching it. */
        List<Integer> sites = new ArrayList<>();
        /** The sites that report its infection. If it has no {@link InfectionCheck}, these are the sites above. */
        List<Integer> infectionSites = new ArrayList<>();
        /** False if it cannot be switched on, and needs PIT's class file. */
        boolean switched;
        /** Whether it changes the check of a cache that old compilers generate for class literals. */
        boolean guardsCache;
        /** What replaces the instruction at each position, or null if the mutant is not such a replacement. */
        Map<Integer, List<AbstractInsnNode>> patch;
    }

    /** One instruction that has mutants. */
    private static final class MutatedInstruction {
        final int site;
        final int opcode;
        /** By the mutant's number. */
        final TreeMap<Integer, List<AbstractInsnNode>> replacements = new TreeMap<>();
        /** By their sites. */
        final Map<Integer, InfectionCheck> infectionChecks = new TreeMap<>();

        MutatedInstruction(int site, int opcode) {
            this.site = site;
            this.opcode = opcode;
        }
    }

    /** The mutants of one method. */
    private static final class MethodMutants {
        final List<SchemaMutant> mutants = new ArrayList<>();
        /** By position. */
        final TreeMap<Integer, MutatedInstruction> instructions = new TreeMap<>();
        /** The site at the method's start, or null. */
        Integer entrySite;
    }

    private final byte[] original;
    private final ProbeSites sites;
    private final Map<String, MethodNode> methods = new HashMap<>();
    private final Map<String, MethodMutants> mutantsByMethod = new HashMap<>();
    /** The methods that would exceed the JVM's size limit with their switches. */
    private final Set<String> tooLarge = new HashSet<>();

    SchemaBuilder(byte[] original, ProbeSites sites) {
        this.original = original;
        this.sites = sites;
        // PIT's indexes count labels, lines and expanded frames.
        read(original, ClassReader.EXPAND_FRAMES).methods.forEach(method -> methods.put(key(method), method));
    }

    static String key(MutationDetails mutant) {
        return mutant.getMethod() + mutant.getId().getLocation().getMethodDesc();
    }

    /**
     * Adds a mutant.
     *
     * @param mutated the instructions of the method as PIT has changed it
     */
    SchemaMutant add(int number, MutationDetails mutant, List<AbstractInsnNode> mutated) {
        MethodNode method = methods.get(key(mutant));
        List<AbstractInsnNode> code = InstructionDiff.instructions(method);
        List<Integer> positions = mutant.getId().getIndexes().stream()
                .map(index -> code.indexOf(method.instructions.get(index - 1)))
                .sorted()
                .collect(Collectors.toList());
        MethodMutants methodMutants = mutantsByMethod.computeIfAbsent(key(mutant), absent -> new MethodMutants());
        SchemaMutant schemaMutant = new SchemaMutant();
        methodMutants.mutants.add(schemaMutant);
        schemaMutant.patch = positions.get(0) < 0 ? null : InstructionDiff.between(code, mutated, positions);
        if (schemaMutant.patch == null) {
            leaveUnswitched(schemaMutant, methodMutants);
            return schemaMutant;
        }
        schemaMutant.switched = true;
        schemaMutant.patch.forEach((position, replacement) -> {
            MutatedInstruction target = methodMutants.instructions.get(position);
            if (target == null) {
                target = new MutatedInstruction(sites.next(), code.get(position).getOpcode());
                methodMutants.instructions.put(position, target);
            }
            target.replacements.put(number, replacement);
            InfectionCheck infection = InfectionCheck.of(code.get(position), replacement);
            int infectionSite = infection == null ? target.site : sites.next();
            if (infection != null) {
                target.infectionChecks.put(infectionSite, infection);
            }
            schemaMutant.sites.add(target.site);
            schemaMutant.infectionSites.add(infectionSite);
            schemaMutant.guardsCache |= code.subList(Math.max(0, position - 2), position).stream()
                    .anyMatch(SchemaBuilder::readsCache);
        });
        return schemaMutant;
    }

    /** For a mutant without a switch, entering the method counts as reaching it. */
    private void leaveUnswitched(SchemaMutant schemaMutant, MethodMutants methodMutants) {
        if (methodMutants.entrySite == null) {
            methodMutants.entrySite = sites.next();
        }
        schemaMutant.switched = false;
        schemaMutant.sites = List.of(methodMutants.entrySite);
        schemaMutant.infectionSites = schemaMutant.sites;
    }

    /**
     * Writes the schema. A method that becomes too large loses its switches, and the class is written again.
     *
     * <p>JaCoCo's probes go in before the switches. Otherwise the switches would get probes too.
     */
    byte[] write(CoverageProbes coverage, ClassByteArraySource hierarchy) {
        while (true) {
            try {
                ClassNode type = read(coverage.addTo(markedWithNops()), ClassReader.SKIP_FRAMES);
                for (MethodNode method : type.methods) {
                    insertSwitches(method);
                    if (!tooLarge.contains(key(method))) {
                        LoopSampler.add(type.name, method);
                    }
                }
                ClassWriter writer = new FrameWriter(original, hierarchy);
                type.accept(writer);
                return writer.toByteArray();
            } catch (MethodTooLargeException large) {
                String key = large.getMethodName() + large.getDescriptor();
                if (!tooLarge.add(key)) {
                    throw large;
                }
                MethodMutants methodMutants = mutantsByMethod.getOrDefault(key, new MethodMutants());
                methodMutants.instructions.clear();
                methodMutants.mutants.forEach(schemaMutant -> leaveUnswitched(schemaMutant, methodMutants));
            }
        }
    }

    /**
     * The original class with a NOP before each mutated instruction, by which to find it again after JaCoCo's changes.
     */
    private byte[] markedWithNops() {
        ClassNode type = read(original, 0);
        for (MethodNode method : type.methods) {
            MethodMutants methodMutants = mutantsByMethod.get(key(method));
            if (methodMutants != null) {
                List<AbstractInsnNode> code = InstructionDiff.instructions(method);
                methodMutants.instructions.keySet().forEach(
                        position -> method.instructions.insertBefore(code.get(position), new InsnNode(Opcodes.NOP)));
            }
        }
        ClassWriter writer = new ClassWriter(0);
        type.accept(writer);
        return writer.toByteArray();
    }

    private void insertSwitches(MethodNode method) {
        MethodMutants methodMutants = mutantsByMethod.get(key(method));
        if (methodMutants == null) {
            return;
        }
        List<AbstractInsnNode> before = InstructionDiff.instructions(methods.get(key(method)));
        List<AbstractInsnNode> code = InstructionDiff.instructions(method);
        int at = 0;
        for (int position = 0; position < before.size(); position++) {
            MutatedInstruction target = methodMutants.instructions.get(position);
            if (target != null) {
                at = next(code, at, Opcodes.NOP);
                // JaCoCo puts a probe before a return, and may invert a conditional jump.
                AbstractInsnNode instruction =
                        code.get(isReturn(target.opcode) ? next(code, at, target.opcode) : at + 1);
                method.instructions.remove(code.get(at));
                at++;
                insertSwitch(method.instructions, instruction, target);
            }
            // A NOP of the original code is no marker.
            if (before.get(position).getOpcode() == Opcodes.NOP) {
                at = next(code, at, Opcodes.NOP) + 1;
            }
        }
        if (methodMutants.entrySite != null) {
            method.instructions.insert(ProbeSites.report(methodMutants.entrySite));
        }
    }

    /** It adds switches and no jumps, because EvoSuite's runtime counts jumps and fails a test that makes too many. */
    private static void insertSwitch(InsnList method, AbstractInsnNode instruction, MutatedInstruction target) {
        LabelNode unchanged = new LabelNode();
        LabelNode after = new LabelNode();
        LookupSwitchInsnNode choice = new LookupSwitchInsnNode(unchanged, null, null);
        InsnList code = new InsnList();
        target.infectionChecks.forEach((site, infection) -> code.add(infection.instructions(site)));
        code.add(ProbeSites.probe(target.site));
        code.add(choice);
        boolean inverted = instruction.getOpcode() != target.opcode;
        target.replacements.forEach((number, replacement) -> {
            LabelNode start = new LabelNode();
            choice.keys.add(number);
            choice.labels.add(start);
            code.add(start);
            replacement.forEach(part -> code.add(adapted(part, instruction, inverted)));
            if (!isReturn(target.opcode)) {
                code.add(new InsnNode(Opcodes.ICONST_0));
                code.add(new LookupSwitchInsnNode(after, null, null));
            }
        });
        code.add(unchanged);
        method.insertBefore(instruction, code);
        method.insert(instruction, after);
    }

    /**
     * A copy of one instruction of a replacement, with the jump target or variable that JaCoCo has given the original.
     */
    private static AbstractInsnNode adapted(AbstractInsnNode part, AbstractInsnNode instruction, boolean inverted) {
        if (part instanceof JumpInsnNode) {
            return new JumpInsnNode(
                    inverted ? opposite(part.getOpcode()) : part.getOpcode(), ((JumpInsnNode) instruction).label);
        }
        if (part instanceof IincInsnNode) {
            return new IincInsnNode(((IincInsnNode) instruction).var, ((IincInsnNode) part).incr);
        }
        return part.clone(Collections.emptyMap());
    }

    private static int next(List<AbstractInsnNode> code, int from, int opcode) {
        int at = from;
        while (code.get(at).getOpcode() != opcode) {
            at++;
        }
        return at;
    }

    /** The conditional jumps are numbered in pairs of opposites, from IFEQ and from IFNULL. */
    private static int opposite(int jump) {
        int first = jump >= Opcodes.IFNULL ? Opcodes.IFNULL : Opcodes.IFEQ;
        return first + (jump - first ^ 1);
    }

    private static boolean isReturn(int opcode) {
        return opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN;
    }

    private static boolean readsCache(AbstractInsnNode instruction) {
        return instruction.getOpcode() == Opcodes.GETSTATIC
                && ((FieldInsnNode) instruction).name.matches("(class|array)\\$.*");
    }

    private static String key(MethodNode method) {
        return method.name + method.desc;
    }

    private static ClassNode read(byte[] bytes, int flags) {
        ClassNode type = new ClassNode();
        new ClassReader(bytes).accept(type, flags);
        return type;
    }
}
