package joust.mutator;

import java.util.HashMap;
import org.objectweb.asm.ClassWriter;
import org.pitest.bytecode.FrameOptions;
import org.pitest.classinfo.ClassByteArraySource;
import org.pitest.classinfo.ComputeClassWriter;

/** Computes stack frames as PIT does, without loading classes. PIT's own writer extends a private copy of ASM. */
final class FrameWriter extends ClassWriter {
    private static final class Hierarchy extends ComputeClassWriter {
        Hierarchy(ClassByteArraySource classes) {
            super(classes, new HashMap<>(), 0);
        }

        String common(String a, String b) {
            return getCommonSuperClass(a, b);
        }
    }

    private final Hierarchy hierarchy;

    FrameWriter(byte[] original, ClassByteArraySource classes) {
        super(FrameOptions.needsFrames(original) ? COMPUTE_FRAMES : COMPUTE_MAXS);
        hierarchy = new Hierarchy(classes);
    }

    @Override
    protected String getCommonSuperClass(String a, String b) {
        return hierarchy.common(a, b);
    }
}
