package joust.mutator;

import org.jacoco.core.internal.flow.ClassProbesAdapter;
import org.jacoco.core.internal.instr.ClassInstrumenter;
import org.jacoco.core.internal.instr.IProbeArrayStrategy;
import org.jacoco.core.internal.instr.InstrSupport;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/** Adds JaCoCo's probes to a class. They go to an array of joust's, so the class gains no field and no method. */
final class CoverageProbes implements IProbeArrayStrategy {
    /** How many probes the class has, once it has been instrumented. */
    int count;

    private final int typeNumber;

    CoverageProbes(int typeNumber) {
        this.typeNumber = typeNumber;
    }

    byte[] addTo(byte[] type) {
        ClassReader reader = InstrSupport.classReaderFor(type);
        ClassWriter writer = new ClassWriter(reader, 0);
        boolean frames = InstrSupport.needsFrames(InstrSupport.getMajorVersion(reader));
        reader.accept(new ClassProbesAdapter(new ClassInstrumenter(this, writer), frames), ClassReader.EXPAND_FRAMES);
        return writer.toByteArray();
    }

    @Override
    public int storeInstance(MethodVisitor code, boolean initialiser, int variable) {
        code.visitFieldInsn(Opcodes.GETSTATIC, ProbeSites.PROBES, "coverage", "[[Z");
        InstrSupport.push(code, typeNumber);
        code.visitInsn(Opcodes.AALOAD);
        code.visitVarInsn(Opcodes.ASTORE, variable);
        return 2;
    }

    @Override
    public void addMembers(ClassVisitor type, int probes) {
        count = probes;
    }
}
