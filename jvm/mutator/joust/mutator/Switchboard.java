package joust.mutator;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodTooLargeException;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.mutationtest.engine.MutationDetails;

/** One class that holds all of its mutants, each in place behind a switch. It gains no field and no method. */
final class Switchboard {
    /** How a mutant stands in the switched class. */
    static final class Entry {
        /** The sites that report reaching it. */
        List<Integer> sites = new ArrayList<>();
        /** False if it cannot be switched on, and needs PIT's class file. */
        boolean switched;
        /** Whether it changes the test of a cache that old compilers made for class literals. */
        boolean guardsCache;
    }

    /** The mutants of one method. */
    private static final class Wiring {
        final List<Entry> entries = new ArrayList<>();
        final Map<Integer, Integer> siteAt = new TreeMap<>();
        /** By position, then by mutant. */
        final Map<Integer, TreeMap<Integer, List<AbstractInsnNode>>> replacements = new HashMap<>();
    }

    private final byte[] original;
    private final Sites sites;
    private final Map<String, MethodNode> methods = new HashMap<>();
    private final Map<String, Wiring> wirings = new HashMap<>();
    /** Methods that the switches would take past the JVM's size limit, with the one site at their start. */
    private final Map<String, Integer> tooLarge = new HashMap<>();

    Switchboard(byte[] original, Sites sites) {
        this.original = original;
        this.sites = sites;
        // PIT's indexes count labels, lines and expanded frames.
        read(ClassReader.EXPAND_FRAMES).methods.forEach(method -> methods.put(method.name + method.desc, method));
    }

    Entry add(int number, MutationDetails mutant, byte[] mutated) {
        String key = mutant.getMethod() + mutant.getId().getLocation().getMethodDesc();
        MethodNode method = methods.get(key);
        List<AbstractInsnNode> code = Patch.code(method);
        List<Integer> positions = mutant.getId().getIndexes().stream()
                .map(index -> code.indexOf(method.instructions.get(index - 1)))
                .sorted()
                .collect(Collectors.toList());
        Map<Integer, List<AbstractInsnNode>> patch =
                positions.get(0) < 0 ? null : Patch.between(code, Patch.code(method(mutated, key)), positions);

        Wiring wiring = wirings.computeIfAbsent(key, absent -> new Wiring());
        Entry entry = new Entry();
        wiring.entries.add(entry);
        entry.switched = patch != null;
        // Where the place is in doubt, entering the method counts as reaching the mutant.
        for (int position : entry.switched ? positions : List.of(0)) {
            entry.sites.add(wiring.siteAt.computeIfAbsent(position, absent -> sites.next()));
            entry.guardsCache |= code.subList(Math.max(0, position - 2), position).stream().anyMatch(Switchboard::readsCache);
            if (entry.switched) {
                wiring.replacements.computeIfAbsent(position, absent -> new TreeMap<>()).put(number, patch.get(position));
            }
        }
        return entry;
    }

    byte[] write(ClassByteArraySource hierarchy) {
        while (true) {
            ClassNode type = read(ClassReader.SKIP_FRAMES);
            for (MethodNode method : type.methods) {
                wire(method);
                if (!tooLarge.containsKey(method.name + method.desc)) {
                    LoopSamples.add(type.name, method);
                }
            }
            ClassWriter writer = new FrameWriter(original, hierarchy);
            type.accept(writer);
            try {
                return writer.toByteArray();
            } catch (MethodTooLargeException large) {
                String key = large.getMethodName() + large.getDescriptor();
                if (tooLarge.put(key, sites.next()) != null) {
                    throw large;
                }
                for (Entry entry : wirings.getOrDefault(key, new Wiring()).entries) {
                    entry.switched = false;
                    entry.sites = List.of(tooLarge.get(key));
                }
            }
        }
    }

    private void wire(MethodNode method) {
        String key = method.name + method.desc;
        if (tooLarge.containsKey(key)) {
            method.instructions.insert(new InsnNode(Opcodes.POP));
            method.instructions.insert(Sites.probe(tooLarge.get(key)));
        } else if (wirings.containsKey(key)) {
            Wiring wiring = wirings.get(key);
            List<AbstractInsnNode> code = Patch.code(method);
            wiring.siteAt.forEach((position, site) -> wire(
                    method.instructions, code.get(position), site, wiring.replacements.getOrDefault(position, new TreeMap<>())));
        }
    }

    /** Branches with switches alone: EvoSuite's runtime counts every jump towards a limit that fails the test. */
    private static void wire(InsnList method, AbstractInsnNode instruction, int site, TreeMap<Integer, List<AbstractInsnNode>> mutants) {
        LabelNode unchanged = new LabelNode();
        LabelNode after = new LabelNode();
        LookupSwitchInsnNode choice = new LookupSwitchInsnNode(unchanged, null, null);
        InsnList code = Sites.probe(site);
        code.add(choice);
        mutants.forEach((number, replacement) -> {
            LabelNode start = new LabelNode();
            choice.keys.add(number);
            choice.labels.add(start);
            code.add(start);
            for (AbstractInsnNode part : replacement) {
                code.add(part instanceof JumpInsnNode
                        ? new JumpInsnNode(part.getOpcode(), ((JumpInsnNode) instruction).label)
                        : part.clone(Collections.emptyMap()));
            }
            if (!returns(instruction)) {
                code.add(new InsnNode(Opcodes.ICONST_0));
                code.add(new LookupSwitchInsnNode(after, null, null));
            }
        });
        code.add(unchanged);
        method.insertBefore(instruction, code);
        method.insert(instruction, after);
    }

    private static boolean returns(AbstractInsnNode instruction) {
        return instruction.getOpcode() >= Opcodes.IRETURN && instruction.getOpcode() <= Opcodes.RETURN;
    }

    private static boolean readsCache(AbstractInsnNode instruction) {
        return instruction.getOpcode() == Opcodes.GETSTATIC && ((FieldInsnNode) instruction).name.matches("(class|array)\\$.*");
    }

    private ClassNode read(int flags) {
        ClassNode type = new ClassNode();
        new ClassReader(original).accept(type, flags);
        return type;
    }

    private static MethodNode method(byte[] bytes, String key) {
        MethodNode found = new MethodNode();
        new ClassReader(bytes).accept(new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String name, String descriptor, String signature, String[] thrown) {
                if (!key.equals(name + descriptor)) {
                    return null;
                }
                found.desc = descriptor;
                found.tryCatchBlocks = new ArrayList<>();
                return found;
            }
        }, ClassReader.SKIP_FRAMES | ClassReader.SKIP_DEBUG);
        return found;
    }
}
