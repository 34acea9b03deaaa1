package demo;

/** Holds up to a fixed number of litres. */
public class Tank {
    private static final int CAPACITY = 100;

    private int litres;

    /** Returns how much did not fit. */
    public int fill(int amount) {
        if (amount < 0) {
            throw new IllegalArgumentException("negative amount");
        }
        int taken = Math.min(amount, CAPACITY - litres);
        litres += taken;
        return amount - taken;
    }

    /** Takes nothing unless there is enough. */
    public boolean drain(int amount) {
        if (amount <= 0 || amount > litres) {
            return false;
        }
        litres -= amount;
        return true;
    }

    public int litres() {
        return litres;
    }
}
