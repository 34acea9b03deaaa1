//! A copy of a JVM gives what a new JVM would, whatever the tests keep in the JVM, in threads or in files.

use std::process::Command;

use crate::engines::{NOT_PLAIN, ONE, agreed, verdicts};
use crate::frameworks::numbers;
use crate::support::{Desk, JOUST, assert_has, maven_classpath};

const IMPORTS: &str =
    "import shop.*; import java.io.*; import java.nio.file.*; import java.util.*; import java.util.concurrent.*;
    import java.util.function.*; import static org.mockito.Mockito.*; import static org.junit.Assert.assertEquals;";

/// Ways in which one test leaves a number for a later one: a field, how `VALUE` is left, and how it is read.
const CARRIERS: [(&str, &str, &str); 8] = [
    (
        "static IntSupplier KEPT;",
        "KEPT = mock(IntSupplier.class); int n = VALUE; when(KEPT.getAsInt()).thenReturn(n);",
        "KEPT.getAsInt()",
    ),
    ("static List<Integer> KEPT;", "KEPT = spy(new ArrayList<>()); KEPT.add(VALUE);", "(int) KEPT.get(0)"),
    (
        "static int KEPT;",
        "int n = VALUE; try (org.mockito.MockedStatic<Kept> statics = mockStatic(Kept.class)) { statics.when(Kept::real).thenReturn(n); Kept.KEPT = Kept.real(); }",
        "KEPT",
    ),
    (
        "static final ThreadLocal<Integer> KEPT = new ThreadLocal<>();",
        "POOL.submit(() -> KEPT.set(VALUE)).get();",
        "(int) POOL.submit(KEPT::get).get()",
    ),
    (
        "static final SynchronousQueue<Integer> KEPT = new SynchronousQueue<>();",
        "int n = VALUE; new Thread(new FutureTask<>(() -> KEPT.offer(n, 1, TimeUnit.HOURS))).start();",
        "(int) KEPT.take()",
    ),
    (
        "static final File KEPT = new File(\"NAME\");",
        "Files.write(KEPT.toPath(), new byte[VALUE], StandardOpenOption.CREATE, StandardOpenOption.APPEND);",
        "KEPT.length()",
    ),
    (
        "static File KEPT;",
        "KEPT = Files.createTempDirectory(\"NAME\").toFile(); new File(KEPT, \"\" + VALUE).mkdir();",
        "Integer.parseInt(KEPT.list()[0])",
    ),
    (
        "static InputStream KEPT;",
        "Files.write(Paths.get(\"NAME\"), new byte[] {0, 1, 2, 3, 4, 5, 6, 7, 8}); KEPT = new FileInputStream(\"NAME\"); KEPT.skip(VALUE);",
        "KEPT.read()",
    ),
];

/// Writes a suite of JUnit 4 and 5 classes in which each of the subject's numbers takes a carrier of its own from one
/// test to a later one. Returns for each whether that test checks it.
fn random_suite(desk: &Desk, seed: u64) -> Vec<bool> {
    let mut random = fastrand::Rng::with_seed(seed);
    let (mut carriers, mut fields, mut steps) = (CARRIERS, String::new(), Vec::new());
    random.shuffle(&mut carriers);
    let checked: Vec<bool> = (0..carriers.len()).map(|_| random.bool()).collect();
    for (index, (field, write, read)) in carriers.into_iter().enumerate() {
        let number = index + 1;
        let own = |text: &str| {
            text.replace("KEPT", &format!("kept{number}"))
                .replace("NAME", &format!("file{number}"))
                .replace("VALUE", &format!("S.n{number}()"))
        };
        let read =
            if checked[index] { format!("assertEquals({number}, {read});") } else { format!("long ignored = {read};") };
        let first = random.usize(..=steps.len());
        fields += &own(field);
        steps.insert(first, own(write));
        steps.insert(random.usize(first + 1..=steps.len()), own(&read));
    }
    let shared =
        "static final ExecutorService POOL = Executors.newSingleThreadExecutor(); static int real() { return -1; }";
    desk.subject(&numbers(checked.len() as u32))
        .write("tests/Kept.java", format!("{IMPORTS} public class Kept {{ {shared} {fields} }}"));
    for (class, steps) in steps.chunks(4).enumerate() {
        let (order, test) = if (seed as usize + class).is_multiple_of(2) {
            (
                "@org.junit.FixMethodOrder(org.junit.runners.MethodSorters.NAME_ASCENDING)",
                "@org.junit.Test(timeout = 60000)",
            )
        } else {
            (
                "@org.junit.jupiter.api.TestMethodOrder(org.junit.jupiter.api.MethodOrderer.MethodName.class)",
                "@org.junit.jupiter.api.Test",
            )
        };
        let method = |(index, step)| format!("{test} public void t{index}() throws Exception {{ {step} }}\n");
        let methods: String = steps.iter().enumerate().map(method).collect();
        desk.write(
            &format!("tests/T{class}.java"),
            format!("{IMPORTS} {order} public class T{class} extends Kept {{\n{methods}}}"),
        );
    }
    checked
}

fn agree_on_a_random_suite(seed: u64, jdk: u32) {
    let desk = Desk::new();
    let checked = random_suite(&desk, seed);
    assert!(checked.contains(&true) && checked.contains(&false));
    let mockito = if jdk == 8 { "org.mockito:mockito-inline:4.2.0" } else { "org.mockito:mockito-core:5.20.0" };
    let arguments =
        format!("--subject s.yaml --tests tests --jdk {jdk} --classpath {}", maven_classpath(&desk, &[mockito]));
    // Starting Mockito on a busy machine takes longer than the usual limit of these tests.
    desk.write("limits.yaml", "test: 30");
    let found: Vec<String> =
        agreed(&desk, &arguments).iter().map(|verdict| format!("{} {}", verdict["status"], verdict["way"])).collect();
    let expected: Vec<&str> =
        checked.iter().map(|&checked| if checked { r#""killed" "copy""# } else { r#""survived" "copy""# }).collect();
    assert_eq!(found, expected);
}

#[test]
fn the_engines_agree_on_mocks_threads_and_files_on_jdk_8() {
    agree_on_a_random_suite(1, 8);
}

#[test]
fn the_engines_agree_on_mocks_threads_and_files_on_jdk_17() {
    agree_on_a_random_suite(2, 17);
}

#[test]
fn the_engines_agree_on_mocks_threads_and_files_on_jdk_25() {
    agree_on_a_random_suite(3, 25);
}

#[test]
fn what_one_mutant_does_to_the_files_reaches_no_other() {
    let tests = r#"java.io.File old = new java.io.File("old"), young = new java.io.File("/tmp/young");
        @Test public void a() throws Exception { assertTrue(old.createNewFile()); }
        @Test public void b() throws Exception {
            assertTrue(old.exists() && !young.exists());
            if (S.n1() * S.n2() * S.n3() == 0) { assertTrue(old.delete() && young.mkdir()); } }"#;
    assert_eq!(verdicts(&numbers(3), tests), ["n1 survived copy", "n2 survived copy", "n3 survived copy"]);
}

#[test]
fn what_copies_would_share_is_never_shared() {
    for (field, open, read) in [
        (
            "java.net.Socket",
            "java.net.ServerSocket server = new java.net.ServerSocket(0); kept = new java.net.Socket(\"127.0.0.1\", server.getLocalPort()); (other = server.accept()).getOutputStream().write(7);",
            "kept.getInputStream().read()",
        ),
        (
            "java.nio.channels.Pipe",
            "kept = java.nio.channels.Pipe.open(); kept.sink().write(java.nio.ByteBuffer.allocate(7));",
            "kept.source().read(java.nio.ByteBuffer.allocate(9))",
        ),
        (
            "java.nio.ByteBuffer",
            "kept = new java.io.RandomAccessFile(\"map\", \"rw\").getChannel().map(java.nio.channels.FileChannel.MapMode.READ_WRITE, 0, 1);",
            "kept.put(0, (byte) (kept.get(0) + 7)).get(0)",
        ),
        ("Process", "kept = new ProcessBuilder(\"sh\", \"-c\", \"read x; exit 7\").start();", "closed(kept).waitFor()"),
    ] {
        let tests = format!(
            "static {field} kept, other;
             static Process closed(Process child) throws Exception {{ child.getOutputStream().close(); return child; }}
             @Test public void a() throws Exception {{ {open} }}
             @Test public void b() throws Exception {{ S.n1(); S.n2(); assertEquals(7, {read}); assertEquals(3, S.n3()); }}"
        );
        assert_eq!(
            verdicts(&numbers(3), &tests),
            ["n1 survived copy", "n2 survived copy", "n3 killed copy"],
            "{field}"
        );
    }
}

#[test]
fn a_suite_that_remembers_its_process_is_copied_from_its_start() {
    let tests = r#"static String process() throws Exception { return new java.io.File("/proc/self").getCanonicalPath(); }
        static String first;
        @Test public void a() throws Exception { first = process(); }
        @Test public void b() throws Exception { S.n1(); assertEquals(2, S.n2()); assertEquals(first, process()); }"#;
    assert_eq!(verdicts(&numbers(2), tests), ["n1 survived copy", "n2 killed copy"]);
}

#[test]
fn a_suite_that_notices_being_copied_takes_the_slow_way_and_is_told_so() {
    // A new JVM is among the first processes of its sandbox. A copy comes after all its threads.
    let tests = r#"@Test public void b() throws Exception { S.n1(); assertEquals(2, S.n2());
        assertTrue(Integer.parseInt(new java.io.File("/proc/self").getCanonicalFile().getName()) < 10); }"#;
    assert_eq!(verdicts(&numbers(2), tests), ["n1 survived new_jvm", "n2 killed new_jvm"]);
    let said = Desk::new().subject(&numbers(2)).class("T", tests).fails(0, "measure --subject s.yaml --tests tests");
    assert_has(&said, "2 mutant(s) take the slow way, a new JVM each, because T#b fails in a copy of the JVM");
}

#[test]
fn measure_shows_its_progress_on_a_terminal_only() {
    let desk = Desk::new();
    desk.subject(ONE)
        .class("T", &format!("{NOT_PLAIN} @Test public void a() throws Exception {{ S.one(); Thread.sleep(1100); }}"));
    let command = format!("stty cols 100 rows 30; {JOUST} measure --subject s.yaml --tests tests");
    let shown = Command::new("script")
        .args(["-qec", &command, "/dev/null"])
        .env("TERM", "xterm")
        .current_dir(desk.path(""))
        .output();
    let shown = String::from_utf8(shown.unwrap().stdout).unwrap();
    assert_has(&shown, "running the tests: run 3 of 5");
    assert_has(&shown, "trying mutants in copies of the JVM: 1 of 1");
    assert!(!desk.fails(0, "measure --subject s.yaml --tests tests").contains("running the tests"));
}

#[test]
fn a_deadline_that_passes_while_other_mutants_are_tried_hides_no_kill() {
    let subject = "public static int fee(int x) { return x * 3 + x / 2 - 1 + x % 5 - x * x; }\n\
                   public static boolean isValid(long expires) { return System.nanoTime() < expires; }";
    let tests = "static long expires; @BeforeClass public static void logIn() { expires = System.nanoTime() + 2_000_000_000L; }\n\
                 @Test public void a() throws Exception { S.fee(7); Thread.sleep(300); }\n\
                 @Test public void b() { assertTrue(S.isValid(expires)); }";
    let desk = Desk::new();
    desk.subject(subject).class("T", tests);
    let measured = desk.json("measure --subject s.yaml --tests tests");
    assert_eq!([&measured["mutants"]["killed"], &measured["tests"]["flaky"]], [1, 0]);
}
