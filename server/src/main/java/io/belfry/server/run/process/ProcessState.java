package io.belfry.server.run.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.belfry.server.support.Signals;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * What the system shows of a process.
 *
 * @param ended also if its parent has not collected it yet
 * @param inTerminalForeground whether its terminal sends it the signals of keys such as Ctrl-C
 * @param ignored a set of signals, for {@link Signals#contains}
 */
record ProcessState(boolean ended, boolean inTerminalForeground, long ignored) {
  // Fields of /proc/PID/stat, counted from the one after the name.
  private static final int STATE = 0;
  private static final int GROUP = 2;
  private static final int FOREGROUND_GROUP = 5;
  private static final int THREADS = 17;
  private static final int IGNORED = 30;

  static ProcessState of(ProcessHandle process) {
    try {
      String stat = Files.readString(Path.of("/proc/" + process.pid() + "/stat"), ISO_8859_1);
      String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", -1);
      // A process whose first thread has ended shows as a zombie while its other threads work.
      boolean zombie = fields[STATE].equals("Z") && fields[THREADS].equals("1");
      return new ProcessState(
          zombie || !process.isAlive(),
          fields[GROUP].equals(fields[FOREGROUND_GROUP]),
          Long.parseUnsignedLong(fields[IGNORED]));
    } catch (IOException goneOrNotLinux) {
      return new ProcessState(!process.isAlive(), hasTerminal(), 0);
    }
  }

  boolean ignores(String signal) {
    return Signals.contains(ignored, Signals.number(signal));
  }

  private static boolean hasTerminal() {
    try {
      Files.newInputStream(Path.of("/dev/tty")).close();
      return true;
    } catch (IOException none) {
      return false;
    }
  }
}
