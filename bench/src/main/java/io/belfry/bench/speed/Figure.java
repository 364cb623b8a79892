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
public record Figure(double value, double cpuMicros, boolean generatorLimited, boolean disturbed) {
  static Figure size(double value) {
    return new Figure(value, 0, false, false);
  }

  static Figure median(List<Figure> runs) {
    return new Figure(
        median(runs, Figure::value),
        median(runs, Figure::cpuMicros),
        most(runs, Figure::generatorLimited),
        most(runs, Figure::disturbed));
  }

  public static <T> double median(List<T> runs, ToDoubleFunction<T> part) {
    double[] sorted = runs.stream().mapToDouble(part).sorted().toArray();
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  private static boolean most(List<Figure> runs, Predicate<Figure> trait) {
    return 2 * runs.stream().filter(trait).count() > runs.size();
  }
}
