package org.jacoco.core.internal.analysis;

import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import org.jacoco.core.internal.analysis.filter.Filters;
import org.jacoco.core.internal.analysis.filter.IFilterContext;
import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.flow.MethodProbesVisitor;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Tells which branches were taken. JaCoCo's public interface only counts them.
 *
 * <p>This class is in JaCoCo's package to use its internal classes, so it works only with the pinned release.
 */
public final class BranchNames {
    private final Map<Integer, Integer> decisions = new HashMap<>();
    private final Map<Integer, List<String>> taken = new HashMap<>();
    private final Set<Integer> lines = new TreeSet<>();

    /** A new instance with no coverage, which continues this one's numbering of decisions. */
    public BranchNames next() {
        BranchNames next = new BranchNames();
        next.decisions.putAll(decisions);
        return next;
    }

    /** The covered lines. */
    public Set<Integer> lines() {
        return lines;
    }

    /**
     * The taken branches, each as {@code DECISION.BRANCH}. A line's decisions are numbered from 1 as they are added.
     */
    public List<String> takenOn(int line) {
        return taken.getOrDefault(line, new ArrayList<>());
    }

    /** Adds a class. {@code probes} is null if it never ran. Returns the number of its probes. */
    public int add(String type, Consumer<ClassVisitor> code, boolean[] probes) {
        int[] total = {0};
        ClassAnalyzer analyzer = new ClassAnalyzer(new ClassCoverageImpl(type, 0, false), probes, new StringPool()) {
            @Override
            public MethodProbesVisitor visitMethod(
                    int access, String name, String type, String generic, String[] thrown) {
                return listen(this, new InstructionsBuilder(probes));
            }

            @Override
            public void visitTotalProbeCount(int count) {
                total[0] = count;
            }
        };
        code.accept(new ClassProbesAdapter(analyzer, false));
        return total[0];
    }

    private MethodProbesVisitor listen(IFilterContext context, InstructionsBuilder builder) {
        return new MethodAnalyzer(builder) {
            @Override
            public void accept(MethodNode method, MethodVisitor visitor) {
                super.accept(method, visitor);
                note(method, context, builder.getInstructions());
            }
        };
    }

    private void note(MethodNode method, IFilterContext context, Map<AbstractInsnNode, Instruction> instructions) {
        MethodCoverageCalculator calculator = new MethodCoverageCalculator(instructions);
        Filters.all().filter(method, context, calculator);
        // This applies the filters' merges and replacements to the map.
        calculator.calculate(new MethodCoverageImpl(method.name, method.desc, null));
        Set<?> ignored = (Set<?>) field(calculator, "ignored");
        for (AbstractInsnNode node : method.instructions) {
            Instruction instruction = instructions.get(node);
            if (instruction == null || ignored.contains(node) || instruction.getLine() < 0) {
                continue;
            }
            if (instruction.getInstructionCounter().getCoveredCount() > 0) {
                lines.add(instruction.getLine());
            }
            if (instruction.getBranchCounter().getTotalCount() > 0) {
                int decision = decisions.merge(instruction.getLine(), 1, Integer::sum);
                List<String> names = taken.computeIfAbsent(instruction.getLine(), line -> new ArrayList<>());
                ((BitSet) field(instruction, "coveredBranches")).stream()
                        .forEach(way -> names.add(decision + "." + way));
            }
        }
    }

    private static Object field(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.get(owner);
        } catch (ReflectiveOperationException cause) {
            throw new IllegalStateException("this is not the pinned JaCoCo", cause);
        }
    }
}
