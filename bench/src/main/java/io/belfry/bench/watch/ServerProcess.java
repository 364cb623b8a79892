package io.belfry.bench.watch;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Repository;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Starts Belfry as a user does, and reads what its process uses. */
final class ServerProcess {
  private ServerProcess() {}

  static List<String> launcher() {
    return List.of(Repository.root().resolve("belfry").toString());
  }

  /** A server whose every death is sent at once: neither pacing nor flapping hides a sample. */
  static Belfry unpaced(Path folder, String name) {
    return new Belfry(folder, name)
        .program(launcher())
        .set("alerts.pace", "0")
        .set("alerts.flap-deaths", 10_000);
  }

  static Belfry withSmallHeap(Path folder, String name) {
    List<String> program = new ArrayList<>(List.of("env", "BELFRY_JAVA_OPTS=-Xmx256m"));
    program.addAll(launcher());
    return unpaced(folder, name).program(program);
  }

  static void awaitAlive(Belfry belfry, String group, int count) {
    belfry
        .process()
        .awaitWhileAlive(
            count + " alive in " + group,
            () ->
                belfry
                    .status()
                    .path("groups")
                    .valueStream()
                    .anyMatch(
                        g ->
                            g.path("name").asString().equals(group)
                                && g.path("alive").asInt() == count));
  }

  static double residentMegabytes(Belfry belfry) throws IOException {
    String status = Files.readString(Path.of("/proc/" + belfry.process().pid() + "/status"));
    return number(status, "VmRSS:\\s*(\\d+) kB") / 1024.0;
  }

  static Duration cpu(Belfry belfry) {
    return ProcessHandle.of(belfry.process().pid())
        .orElseThrow()
        .info()
        .totalCpuDuration()
        .orElseThrow();
  }

  /** What is left on the heap after a full collection. */
  static double liveHeapMegabytes(Belfry belfry) {
    String jcmd = Path.of(Child.JAVA).resolveSibling("jcmd").toString();
    Child histogram =
        Child.start(jcmd, Long.toString(belfry.process().pid()), "GC.class_histogram");
    histogram.exitStatus();
    return number(histogram.stdout(), "Total\\s+\\d+\\s+(\\d+)") / (1024.0 * 1024);
  }

  static long number(String text, String pattern) {
    Matcher found = Pattern.compile(pattern).matcher(text);
    if (!found.find()) {
      throw new IllegalStateException("No " + pattern + " in: " + text);
    }
    return Long.parseLong(found.group(1));
  }
}
