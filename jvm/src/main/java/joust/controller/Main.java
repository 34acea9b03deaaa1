package joust.controller;

import java.io.File;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import joust.wire.Channel;

/** The controller: compiles suites, reads class files and counts coverage on request. It runs no contestant's code. */
public final class Main {
    private Main() {}

    public static void main(String[] args) throws IOException {
        Channel channel = new Channel();
        while (true) {
            List<String> command = channel.receive();
            switch (command.get(0)) {
                case "compile":
                    try (Compilation compilation = new Compilation(files(command.get(3)), files(command.get(4)))) {
                        channel.send("compiled", compilation.run(new File(command.get(1)), new File(command.get(2))));
                    }
                    break;
                case "cover":
                    channel.send("covered", Coverage.count(new File(command.get(1)), command.subList(2, command.size())));
                    break;
                case "explain":
                    channel.send("explained", ProbeGoals.of(new File(command.get(1)), command.subList(2, command.size())));
                    break;
                case "outline":
                    channel.send("outlined", SourceOutline.of(new File(command.get(1)).toPath()));
                    break;
                case "fingerprint":
                    channel.send("fingerprinted", ClassFingerprints.of(new File(command.get(1)).toPath()));
                    break;
                case "compare":
                    channel.send("compared", VersionDiff.of(files(command.get(1)), new File(command.get(2)).toPath()));
                    break;
                case "survey":
                    channel.send("surveyed", ClassMetrics.of(new File(command.get(1)).toPath()));
                    break;
                default:
                    throw new IllegalArgumentException(command.get(0));
            }
        }
    }

    private static List<File> files(String path) {
        List<File> files = new ArrayList<>();
        for (String entry : path.split(File.pathSeparator)) {
            if (!entry.isEmpty()) {
                files.add(new File(entry));
            }
        }
        return files;
    }
}
