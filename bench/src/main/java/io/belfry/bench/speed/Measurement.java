package io.belfry.bench.speed;

import java.util.List;
import java.util.function.Predicate;
import java.util.function.ToDoubleFunction;

/**
 * One server's result in one row.
 *
 * @param cpuMicros the server's CPU time per delivery or connect
 * @param generatorLimited whether the generator failed to keep the server's core busy
 * @param disturbed whether the host of this virtual machine gave its cores to others meanwhile
 */
public record Measurement(
    double value, double cpuMicros, boolean generatorLimited, boolean disturbed) {
  static Measurement size(double value) {
    return new Measurement(value, 0, false, false);
  }

  static Measurement median(List<Measurement> runs) {
    return new Measurement(
        median(runs, Measurement::value),
        median(runs, Measurement::cpuMicros),
        most(runs, Measurement::generatorLimited),
        most(runs, Measurement::disturbed));
  }

  public static <T> double median(List<T> runs, ToDoubleFunction<T> part) {
    double[] sorted = runs.stream().mapToDouble(part).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static boolean most(List<Measurement> runs, Predicate<Measurement> trait) {
    return 2 * runs.stream().filter(trait).count() > runs.size();
  }
}
