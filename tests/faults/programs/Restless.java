// Serves a page, and meanwhile does what the JVM needs signals for. Prints "round" after each pass.
import java.io.File;

public class Restless {
    static volatile long sink;

    static void check(boolean holds) {
        if (!holds)
            throw new AssertionError();
    }

    static int quotient(int[] numbers, int divisor) {
        return numbers.length / divisor;
    }

    // Compiled code makes neither test: it takes SIGSEGV or SIGFPE.
    static void failImplicitChecks() {
        int[] numbers = new int[7];
        int nulls = 0;
        int zeros = 0;
        for (int i = 1; i <= 200_000; i++) {
            try {
                sink += quotient(i % 100_000 == 0 ? null : numbers, i % 70_000);
            } catch (NullPointerException expected) {
                nulls++;
            } catch (ArithmeticException expected) {
                zeros++;
            }
        }
        check(nulls == 2 && zeros == 2);
    }

    static int descend(boolean withCalls) {
        return (withCalls && new File(".").exists() ? 1 : 2) + descend(withCalls);
    }

    static void overflowStack(boolean withCalls) {
        try {
            descend(withCalls);
            check(false);
        } catch (StackOverflowError expected) {
            sink++;
        }
    }

    // The collector has to stop a thread that makes no call.
    static void collectBesideSpinner() throws InterruptedException {
        Thread spinner = new Thread(() -> {
            while (!Thread.interrupted())
                sink++;
        });
        spinner.start();
        System.gc();
        spinner.interrupt();
        spinner.join();
    }

    public static void main(String[] words) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        PageServer.main(words);
        for (;; Thread.sleep(50)) {
            failImplicitChecks();
            overflowStack(false);
            overflowStack(true);
            collectBesideSpinner();
            Process child = new ProcessBuilder("echo", "child").start();
            check(new String(child.getInputStream().readAllBytes()).equals("child\n"));
            check(child.waitFor() == 0);
            System.out.println("round");
        }
    }
}
