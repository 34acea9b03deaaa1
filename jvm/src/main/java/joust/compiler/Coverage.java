package joust.compiler;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import joust.wire.Json;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
import org.jacoco.core.analysis.IBundleCoverage;
import org.jacoco.core.analysis.IClassCoverage;
import org.jacoco.core.analysis.ICounter;
import org.jacoco.core.analysis.ILine;
import org.jacoco.core.analysis.ISourceFileCoverage;
import org.jacoco.core.data.ExecutionData;
import org.jacoco.core.data.ExecutionDataStore;
import org.jacoco.core.internal.analysis.BranchNames;
import org.jacoco.core.internal.analysis.SourceFileCoverageImpl;
import org.jacoco.core.internal.data.CRC64;
import org.jacoco.core.internal.instr.InstrSupport;
import org.jacoco.report.IReportVisitor;
import org.jacoco.report.xml.XMLFormatter;

/** Uses JaCoCo to turn the probes of a run into covered lines and branches. */
final class Coverage {
    private Coverage() {}

    /**
     * Describes each line that has code.
     *
     * @param types the internal names of the classes under test
     * @param probes for each of them, its probes as zeros and ones, or nothing if it never ran
     */
    static List<Map<String, Object>> count(File classes, List<String> types, List<String> probes) throws IOException {
        BranchNames branches = new BranchNames();
        CoverageBuilder builder = analyze(classes, types, probes, branches);
        // All classes go into one source file, so that a line that a class shares with a nested one counts once.
        SourceFileCoverageImpl file = new SourceFileCoverageImpl("", "");
        for (IClassCoverage type : builder.getClasses()) {
            file.increment(type);
        }
        return lines(sourcePath(types.get(0), builder.getClasses()), file, branches);
    }

    /** Gives JaCoCo's XML report under this name, and the covered lines and branches in it. */
    static Map<String, Object> report(File classes, List<String> types, List<String> probes, String name)
            throws IOException {
        IBundleCoverage bundle = analyze(classes, types, probes, new BranchNames()).getBundle(name);
        ByteArrayOutputStream xml = new ByteArrayOutputStream();
        IReportVisitor report = new XMLFormatter().createVisitor(xml);
        report.visitInfo(Collections.emptyList(), Collections.emptyList());
        report.visitBundle(bundle, null);
        report.visitEnd();
        return Json.object(
                "xml", xml.toString("UTF-8"),
                "lines", bundle.getLineCounter().getCoveredCount(),
                "branches", bundle.getBranchCounter().getCoveredCount());
    }

    /** Also fills {@code branches}. */
    private static CoverageBuilder analyze(File classes, List<String> types, List<String> probes, BranchNames branches)
            throws IOException {
        ExecutionDataStore store = new ExecutionDataStore();
        CoverageBuilder builder = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(store, builder);
        for (int index = 0; index < types.size(); index++) {
            String name = types.get(index);
            String bits = probes.get(index);
            byte[] bytes = Files.readAllBytes(new File(classes, name + ".class").toPath());
            boolean[] hit = bits.isEmpty() ? null : new boolean[bits.length()];
            if (hit != null) {
                for (int i = 0; i < hit.length; i++) {
                    hit[i] = bits.charAt(i) == '1';
                }
                store.put(new ExecutionData(CRC64.classId(bytes), name, hit));
            }
            int known = builder.getClasses().size();
            analyzer.analyzeClass(bytes, name);
            // JaCoCo skips synthetic classes.
            if (builder.getClasses().size() > known) {
                branches.add(name, visitor -> InstrSupport.classReaderFor(bytes).accept(visitor, 0), hit);
            }
        }
        return builder;
    }

    /** From the root of the sources. Classes without debugging information are taken to follow Java's convention. */
    private static String sourcePath(String classUnderTest, Collection<IClassCoverage> types) {
        for (IClassCoverage type : types) {
            if (type.getSourceFileName() != null) {
                return classUnderTest.substring(0, classUnderTest.lastIndexOf('/') + 1) + type.getSourceFileName();
            }
        }
        return classUnderTest.split("\\$")[0] + ".java";
    }

    private static List<Map<String, Object>> lines(String path, ISourceFileCoverage file, BranchNames branches) {
        List<Map<String, Object>> lines = new ArrayList<>();
        for (int number = file.getFirstLine(); number <= file.getLastLine(); number++) {
            ILine line = file.getLine(number);
            if (line.getStatus() != ICounter.EMPTY) {
                lines.add(Json.object(
                        "file", path,
                        "line", number,
                        "covered", line.getInstructionCounter().getCoveredCount() > 0,
                        "branches", line.getBranchCounter().getTotalCount(),
                        "branches_covered", line.getBranchCounter().getCoveredCount(),
                        "branches_taken", branches.takenOn(number)));
            }
        }
        return lines;
    }
}
