import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Paths;

/** A wrapper for joust. It speaks the runtool protocol on stdin and stdout; all else goes to stderr. */
public final class Wrapper {
    private Wrapper() {}

    /**
     * Put your tool here. It writes JUnit sources for the class under temp/testcases, within {@code budget} seconds.
     * The environment variable JOUST_RUN is a seed.
     */
    private static void generate(String name, String classpath, String sources, long budget) throws IOException {
        System.out.println(name + " from " + classpath + " and " + sources + ", in " + budget + " s");
        String test = name.replaceAll("[.$]", "_") + "Test";
        String template = new String(Files.readAllBytes(Paths.get("SmokeTest.template")), UTF_8);
        String source = template.replace("SmokeTest", test).replace("CLASS_UNDER_TEST", name);
        Files.write(Paths.get("temp/testcases", test + ".java"), source.getBytes(UTF_8));
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        PrintStream out = System.out;
        System.setOut(System.err);

        in.readLine();
        String sources = in.readLine();
        StringBuilder classpath = new StringBuilder(in.readLine());
        for (int entries = Integer.parseInt(in.readLine()); entries > 0; entries--) {
            classpath.append(':').append(in.readLine());
        }
        int classes = Integer.parseInt(in.readLine());

        // If your tests need a jar of yours, name it here: out.println("CLASSPATH\n1\nlib/runtime.jar");
        out.println("READY");
        out.flush();

        for (; classes > 0; classes--) {
            long budget = Long.parseLong(in.readLine());
            generate(in.readLine(), classpath.toString(), sources, budget);
            out.println("READY");
            out.flush();
        }
    }
}
