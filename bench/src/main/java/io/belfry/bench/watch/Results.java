package io.belfry.bench.watch;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** The results by name. Each is also printed as it comes, to show progress. */
final class Results {
  private final Map<String, Double> values = new LinkedHashMap<>();

  /** Whether the arguments ask for JSON. Any others end the process. */
  static boolean jsonOption(String[] args) {
    boolean json = List.of(args).equals(List.of("--json"));
    if (args.length > 0 && !json) {
      System.err.println("The only option is --json.");
      System.exit(2);
    }
    return json;
  }

  void add(String name, double value) {
    values.put(name, Math.round(value * 10) / 10.0);
    System.err.println(name + " " + values.get(name));
  }

  void addTimes(String name, List<Long> nanos) {
    List<Long> sorted = nanos.stream().sorted().toList();
    add(name + "-median-ms", sorted.get(sorted.size() / 2) / 1e6);
    add(name + "-max-ms", sorted.get(sorted.size() - 1) / 1e6);
  }

  String json() {
    return JsonMapper.shared().writeValueAsString(values);
  }

  String table() {
    return values.entrySet().stream()
        .map(row -> String.format(Locale.ROOT, "%-48s %10.1f", row.getKey(), row.getValue()))
        .collect(Collectors.joining("\n"));
  }
}
