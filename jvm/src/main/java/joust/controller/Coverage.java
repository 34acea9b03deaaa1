package joust.controller;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import joust.wire.Json;
import org.jacoco.core.analysis.Analyzer;
import org.jacoco.core.analysis.CoverageBuilder;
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

/** Uses JaCoCo to turn the probes of a run into covered lines and branches. */
final class Coverage {
    private Coverage() {}

    /**
     * Describes each line that has code.
     *
     * @param probes each class under test as {@code NAME=BITS}, without bits if it never ran
     */
    static List<Map<String, Object>> count(File classes, List<String> probes) throws IOException {
        ExecutionDataStore store = new ExecutionDataStore();
        CoverageBuilder builder = new CoverageBuilder();
        Analyzer analyzer = new Analyzer(store, builder);
        BranchNames branches = new BranchNames();
        for (String entry : probes) {
            String name = entry.substring(0, entry.lastIndexOf('='));
            String bits = entry.substring(name.length() + 1);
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
        // All classes go into one source file, so that a line that a class shares with a nested one counts once.
        SourceFileCoverageImpl file = new SourceFileCoverageImpl("", "");
        for (IClassCoverage type : builder.getClasses()) {
            file.increment(type);
        }
        return lines(file, branches);
    }

    private static List<Map<String, Object>> lines(ISourceFileCoverage file, BranchNames branches) {
        List<Map<String, Object>> lines = new ArrayList<>();
        for (int number = file.getFirstLine(); number <= file.getLastLine(); number++) {
            ILine line = file.getLine(number);
            if (line.getStatus() != ICounter.EMPTY) {
                lines.add(Json.object(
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
