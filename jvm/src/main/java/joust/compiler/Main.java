package joust.compiler;

import java.io.File;
import java.io.IOException;
import java.util.List;
import joust.salvage.SourceCompiler;
import joust.wire.Channel;
import joust.wire.Request;

/** The compiler: compiles suites, reads class files and counts coverage on request. It runs no contestant's code. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Channel channel = new Channel();
        while (true) {
            channel.send("reply", answer(channel.receive()));
        }
    }

    private static Object answer(Request request) throws IOException {
        switch (request.verb) {
            case "compile":
                List<File> reserved = request.files("reserved_classpath");
                try (Compilation compilation = new Compilation(reserved, request.files("tool_classpath"))) {
                    File suite = request.file("suite");
                    File jar = request.file("output_jar");
                    return Boolean.parseBoolean(request.text("is_built")) ? compilation.readBuilt(suite, jar)
                            : compilation.run(suite, jar, request.texts("options"));
                }
            case "compare_versions":
                return VersionDiff.of(
                        request.files("classpath"), request.file("stubs").toPath(), request.file("constants").toPath());
            case "count_coverage":
                return Coverage.count(request.file("classes"), request.texts("types"), request.texts("probes"));
            case "report_coverage":
                return Coverage.report(
                        request.file("classes"), request.texts("types"), request.texts("probes"), request.text("name"));
            case "explain_probes":
                return ProbeGoals.of(request.file("classes"), request.texts("types"));
            case "survey_classes":
                return ClassMetrics.of(request.file("classes").toPath());
            case "fingerprint_classes":
                return ClassFingerprints.of(request.file("classes").toPath());
            case "list_dependencies":
                return SourceDependencies.of(request.file("classes").toPath());
            case "outline_sources":
                return SourceOutline.of(request.file("suite").toPath());
            case "unwrap_sources":
                return SuiteSalvage.unwrap(request.file("suite").toPath(), request.text("subject_class"));
            case "drop_uncompilable":
                try (SourceCompiler compiler = new SourceCompiler(
                        request.files("reserved_classpath"), request.files("tool_classpath"), request.file("output"))) {
                    return SuiteSalvage.dropUncompilable(request.file("suite").toPath(), compiler);
                }
            default:
                throw new IllegalArgumentException(request.verb);
        }
    }
}
