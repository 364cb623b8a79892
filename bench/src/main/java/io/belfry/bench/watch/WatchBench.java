package io.belfry.bench.watch;

import io.belfry.testkit.Belfry;
import io.belfry.testkit.Child;
import io.belfry.testkit.Repository;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Run with {@code bench/java io.belfry.bench.watch.WatchBench [--json]}. Linux only. */
public final class WatchBench {
  private static final int STARTS = 3;
  private static final Duration IDLE = Duration.ofSeconds(10);

  private WatchBench() {}

  public static void main(String[] args) throws Exception {
    boolean json = Results.jsonOption(args);
    Path folder = Repository.newFolder("watch");
    var figures = new Results();
    // The launcher may want to build, which must not count as starting.
    Child.start(ServerProcess.launcher().get(0), "--version").endsWithin(Duration.ofMinutes(10));
    measureStart(folder, figures);
    Latencies.measure(folder, figures);
    Scale.measure(folder, 1_000, figures);
    Scale.measure(folder, 10_000, figures);
    OverHttp.measure(folder, figures);
    System.out.println(json ? figures.json() : figures.table());
    System.exit(0);
  }

  private static void measureStart(Path folder, Results figures) throws Exception {
    List<Long> nanos = new ArrayList<>();
    for (int i = 1; i <= STARTS; i++) {
      try (Belfry belfry = new Belfry(folder, "idle").program(ServerProcess.launcher())) {
        long began = System.nanoTime();
        belfry.start();
        nanos.add(System.nanoTime() - began);
        if (i == STARTS) {
          Thread.sleep(IDLE.toMillis());
          figures.add("idle-resident-mb", ServerProcess.residentMegabytes(belfry));
        }
      }
    }
    figures.addTimes("start-to-ready", nanos);
  }
}
