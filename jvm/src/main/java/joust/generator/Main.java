package joust.generator;

import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.PrintStream;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The baseline generator, as a contestant: it speaks the runtool protocol on its standard streams.
 *
 * <p>Its argument is {@code random} or {@code guided}. {@code JOUST_RUN} seeds it. {@code JOUST_TESTS} fixes the number
 * of tests, which is otherwise in proportion to the budget.
 */
public final class Main {
    private static final int TESTS_PER_SECOND = 20;
    /** The share of the budget after which no new test is begun. */
    private static final double WORKING_SHARE = 0.8;

    private Main() {}

    public static void main(String[] args) throws IOException, ClassNotFoundException, InterruptedException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = System.out;
        PrintStream log = System.err;
        silenceSubject();
        if (!"BENCHMARK".equals(in.readLine())) {
            throw new IOException("expected BENCHMARK");
        }
        in.readLine();
        List<URL> classpath = new ArrayList<>();
        File ownClasses = new File(in.readLine());
        classpath.add(ownClasses.toURI().toURL());
        for (int entries = Integer.parseInt(in.readLine()); entries > 0; entries--) {
            classpath.add(new File(in.readLine()).toURI().toURL());
        }
        int classes = Integer.parseInt(in.readLine());
        Random random = new Random(Long.parseLong(System.getenv().getOrDefault("JOUST_RUN", "1")));
        out.println("READY");
        for (; classes > 0; classes--) {
            long budget = Long.parseLong(in.readLine());
            String name = in.readLine();
            long deadline = System.nanoTime() + (long) (budget * WORKING_SHARE * 1e9);
            long wanted = Long.parseLong(System.getenv().getOrDefault("JOUST_TESTS", "" + budget * TESTS_PER_SECOND));
            TamingLoader loader = new TamingLoader(classpath);
            Generator generator = new Generator(loader, ownClasses.toPath(), name, args[0].equals("guided"), random);
            log.println(name + ": " + generator.write(new File("temp/testcases"), wanted, deadline) + " tests");
            out.println("READY");
        }
        Runtime.getRuntime().halt(0);
    }

    /** The subject must neither read the dialogue nor write into it. */
    private static void silenceSubject() {
        PrintStream nowhere = new PrintStream(new OutputStream() {
            @Override
            public void write(int ignored) {}
        });
        System.setOut(nowhere);
        System.setIn(new ByteArrayInputStream(new byte[0]));
    }
}
