package io.belfry.bench.speed;

/** Wall time and the server's CPU time over one stretch of work. */
final class Stopwatch {
  private static final double FLAT_OUT = 0.9;

  /** Any more, and the host alone can set a 99th percentile. */
  private static final double HARMLESS_THEFT = 0.01;

  private final Usage server;
  private final long serverAtStart;
  private final long stolenAtStart = Usage.stolenNanos();
  private final long start = System.nanoTime();

  Stopwatch(Usage server) {
    this.server = server;
    serverAtStart = server.cpuNanos();
  }

  /** The rate of so many units of work since the start. */
  Figure rate(long units) {
    double wall = (double) (System.nanoTime() - start);
    double cpu = (double) (server.cpuNanos() - serverAtStart);
    long stolen = Usage.stolenNanos() - stolenAtStart;
    return new Figure(
        units / wall * 1e9,
        cpu / units / 1e3,
        Generator.OWN_CORE && cpu / wall < FLAT_OUT,
        stolen > HARMLESS_THEFT * wall + Usage.TICK_NANOS);
  }
}
