package io.belfry.server.run.process;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.belfry.server.support.Signals;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * What {@code run} inherited from its caller, and passes on to the program. The launcher records it
 * before the shell and the JVM change it. Without the launcher, it is read from this process.
 *
 * <p>Variables and arguments need not be text. So these strings hold one byte in each character.
 *
 * @param environment each entry as {@code name=value}, in the caller's order
 * @param blocked a set of signals, for {@link Signals#contains}
 * @param ignored the same
 * @param descriptors the open file descriptors
 */
record InheritedState(
    List<String> environment, long blocked, long ignored, Set<Integer> descriptors) {
  private static final String LAUNCHER_PREFIX = "BELFRY_CALLER_";

  /** The encoding in which Java reads and writes arguments and variables. */
  private static final Charset LOCALE = Charset.forName(System.getProperty("sun.jnu.encoding"));

  /** Call it before any signal handler is set, which would hide that the signal was ignored. */
  static InheritedState read() {
    String signals = System.getenv(LAUNCHER_PREFIX + "SIGNALS");
    if (signals == null) {
      // This shows the first thread, which keeps the caller's mask: the JVM runs on other threads.
      signals = readProc("status");
    }
    String descriptors = System.getenv().getOrDefault(LAUNCHER_PREFIX + "FDS", "0 1 2");
    return new InheritedState(
        readEnvironment(),
        signalSet(signals, "SigBlk"),
        signalSet(signals, "SigIgn"),
        Arrays.stream(descriptors.split(" "))
            .filter(word -> !word.isEmpty())
            .map(Integer::valueOf)
            .collect(Collectors.toUnmodifiableSet()));
  }

  /** The bytes of the last arguments of this process, given as Java has decoded them. */
  static List<String> rawArguments(List<String> decoded) {
    List<String> all = splitAtZeros(readProc("cmdline"));
    List<String> last = all.subList(Math.max(0, all.size() - decoded.size()), all.size());
    // They differ if Java took the arguments from a file, or if there is no /proc.
    return last.stream().map(InheritedState::toText).toList().equals(decoded)
        ? last
        : decoded.stream().map(InheritedState::toRaw).toList();
  }

  static String toText(String raw) {
    return new String(raw.getBytes(ISO_8859_1), LOCALE);
  }

  private static String toRaw(String text) {
    return new String(text.getBytes(LOCALE), ISO_8859_1);
  }

  private static List<String> readEnvironment() {
    var recorded = new StringBuilder();
    for (int i = 0; System.getenv(LAUNCHER_PREFIX + "ENV_" + i) != null; i++) {
      recorded.append(System.getenv(LAUNCHER_PREFIX + "ENV_" + i));
    }
    String block =
        recorded.isEmpty()
            ? readProc("environ")
            : new String(Base64.getDecoder().decode(recorded.toString()), ISO_8859_1);
    if (block.isEmpty()) {
      return System.getenv().entrySet().stream()
          .map(variable -> toRaw(variable.getKey() + "=" + variable.getValue()))
          .toList();
    }
    return splitAtZeros(block).stream().filter(entry -> !entry.isEmpty()).toList();
  }

  /** Splits strings that each end in a zero byte. */
  private static List<String> splitAtZeros(String block) {
    List<String> parts = List.of(block.split("\0", -1));
    return parts.subList(0, parts.size() - 1);
  }

  private static long signalSet(String status, String name) {
    Matcher line = Pattern.compile(name + ":\\s*(\\p{XDigit}{16})").matcher(status);
    return line.find() ? Long.parseUnsignedLong(line.group(1), 16) : 0;
  }

  private static String readProc(String file) {
    try {
      return Files.readString(Path.of("/proc/self", file), ISO_8859_1);
    } catch (IOException notLinux) {
      return "";
    }
  }
}
