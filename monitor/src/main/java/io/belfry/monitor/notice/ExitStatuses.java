package io.belfry.monitor.notice;

import static java.util.Map.entry;

import java.util.Map;

/** Words an exit status, with the signal that it stands for. */
final class ExitStatuses {
  /** Those that end a process, by their numbers on Linux. */
  private static final Map<Integer, String> SIGNALS =
      Map.ofEntries(
          entry(1, "SIGHUP"),
          entry(2, "SIGINT"),
          entry(3, "SIGQUIT"),
          entry(4, "SIGILL"),
          entry(5, "SIGTRAP"),
          entry(6, "SIGABRT"),
          entry(7, "SIGBUS"),
          entry(8, "SIGFPE"),
          entry(9, "SIGKILL"),
          entry(10, "SIGUSR1"),
          entry(11, "SIGSEGV"),
          entry(12, "SIGUSR2"),
          entry(13, "SIGPIPE"),
          entry(14, "SIGALRM"),
          entry(15, "SIGTERM"),
          entry(24, "SIGXCPU"),
          entry(25, "SIGXFSZ"),
          entry(31, "SIGSYS"));

  private ExitStatuses() {}

  static String describe(int status, Language language) {
    String number = Phrase.EXIT_STATUS.in(language, status);
    // A shell adds 128 to the signal, and Python negates it. But -1 is also what many programs pass
    // to exit().
    String signal = SIGNALS.get(status < -1 ? -status : status - 128);
    if (signal == null) {
      return number;
    }
    String explained =
        switch (signal) {
          case "SIGKILL" -> Phrase.SIGKILL.in(language);
          case "SIGSEGV" -> Phrase.SIGSEGV.in(language);
          default -> signal;
        };
    return Phrase.WITH_SIGNAL.in(language, number, explained);
  }
}
