package demo;

/** Turns marks into words. */
public class Grades {
    public String of(int mark) {
        if (mark >= 90) {
            return "excellent";
        }
        return mark >= 50 ? "passed" : "failed";
    }
}
