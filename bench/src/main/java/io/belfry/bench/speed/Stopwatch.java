package io.belfry.bench.speed;

import io.belfry.bench.speed.load.LoadGenerator;
import io.belfry.bench.speed.load.ResourceUsage;

/** Wall time and the server's CPU time over one stretch of work. */
final class Stopwatch {
  private static final double FLAT_OUT = 0.9;

  /** Any more, and the host alone can set a 99th percentile. */
  private static final double HARMLESS_THEFT = 0.01;

  private final ResourceUsage server;
  private final long serverAtStart;
  private final long stolenAtStart = ResourceUsage.stolenNanos();
  private final long start = System.nanoTime();

  Stopwatch(ResourceUsage server) {
    this.server = server;
    serverAtStart = server.cpuNanos();
  }

  /** The rate of so many units of work since the start. */
  Measurement rate(long units) {
    double wall = (double) (System.nanoTime() - start);
    double cpu = (double) (server.cpuNanos() - serverAtStart);
    long stolen = ResourceUsage.stolenNanos() - stolenAtStart;
    return new Measurement(
        units / wall * 1e9,
        cpu / units / 1e3,
        LoadGenerator.OWN_CORE && cpu / wall < FLAT_OUT,
        stolen > HARMLESS_THEFT * wall + ResourceUsage.TICK_NANOS);
  }
}
