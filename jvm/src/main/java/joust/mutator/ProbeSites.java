package joust.mutator;

import org.objectweb.asm.Opcodes;
import org.objectweb.asm.tree.InsnList;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Numbers the sites of a subject, and builds the code that reports one. A site is an event that an instrumented class
 * can report: a mutated instruction is reached, or a mutant infects the run there.
 */
final class ProbeSites {
    static final String PROBES = "java/joust/Probes";

    private int count;

    int next() {
        return count++;
    }

    int count() {
        return count;
    }

    /** Code that reports reaching a site, and leaves the number of the active mutant on the stack. */
    static InsnList probe(int site) {
        InsnList code = new InsnList();
        code.add(new LdcInsnNode(site));
        code.add(new MethodInsnNode(Opcodes.INVOKESTATIC, PROBES, "reach", "(I)I", false));
        return code;
    }

    /** Code that only reports reaching a site. */
    static InsnList report(int site) {
        InsnList code = probe(site);
        code.add(new InsnNode(Opcodes.POP));
        return code;
    }
}
