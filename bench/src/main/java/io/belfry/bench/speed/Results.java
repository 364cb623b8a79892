package io.belfry.bench.speed;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Every run's figures by row and server. Shows each as it comes, and their medians at the end. */
final class Results {
  static final String BELFRY = "belfry";

  private final List<String> servers;
  private final Map<Row, Map<String, List<Measurement>>> runs = new EnumMap<>(Row.class);

  Results(List<String> servers) {
    this.servers = servers;
  }

  void add(String server, Row row, Measurement figure) {
    runs.computeIfAbsent(row, r -> new LinkedHashMap<>())
        .computeIfAbsent(server, s -> new ArrayList<>())
        .add(figure);
    System.err.printf("  %-10s %-22s %s %s%n", server, row.key(), cell(figure), row.unit);
  }

  String json() {
    ObjectNode json = JsonMapper.shared().createObjectNode();
    for (Row row : runs.keySet()) {
      ObjectNode entry = json.putObject(row.key()).put("unit", row.unit);
      Map<String, Measurement> medians = medians(row);
      medians.forEach((server, figure) -> entry.put(server, round(figure.value())));
      ratio(row)
          .ifPresent(
              ratio ->
                  entry
                      .put("ratio", round(ratio.value()))
                      .put("ratio-from", ratio.fromCpu() ? "server-cpu" : "figures"));
      medians.forEach(
          (server, figure) -> {
            if (figure.cpuMicros() > 0) {
              entry.withObjectProperty("server-cpu-us").put(server, round(figure.cpuMicros()));
            }
            if (figure.generatorLimited()) {
              entry.withArrayProperty("generator-limited").add(server);
            }
            if (figure.disturbed()) {
              entry.withArrayProperty("disturbed-by-host").add(server);
            }
          });
    }
    return json.toPrettyString();
  }

  String table() {
    var table = new StringBuilder("| Row | Unit | " + String.join(" | ", servers) + " | Ratio |\n");
    table.append("|---".repeat(servers.size() + 3)).append("|\n");
    for (Row row : runs.keySet()) {
      Map<String, Measurement> medians = medians(row);
      table.append("| `").append(row.key()).append("` | ").append(row.unit);
      for (String server : servers) {
        table
            .append(" | ")
            .append(Optional.ofNullable(medians.get(server)).map(Results::cell).orElse(""));
      }
      String ratio =
          ratio(row).map(r -> number(r.value()) + (r.fromCpu() ? " by CPU" : "")).orElse("");
      table.append(" | ").append(ratio).append(" |\n");
    }
    return table
        + "\nIn brackets: server CPU per delivery or connect. * The generator was the limit."
        + " ! The host took the cores away meanwhile.";
  }

  private Map<String, Measurement> medians(Row row) {
    Map<String, Measurement> medians = new LinkedHashMap<>();
    runs.getOrDefault(row, Map.of())
        .forEach((server, all) -> medians.put(server, Measurement.median(all)));
    return medians;
  }

  private Optional<Row.Ratio> ratio(Row row) {
    Map<String, Measurement> peers = medians(row);
    Measurement belfry = peers.remove(BELFRY);
    return belfry == null || peers.isEmpty()
        ? Optional.empty()
        : Optional.of(row.ratio(belfry, peers.values()));
  }

  private static String cell(Measurement figure) {
    return number(figure.value())
        + (figure.generatorLimited() ? "*" : "")
        + (figure.disturbed() ? "!" : "")
        + (figure.cpuMicros() > 0 ? " (" + number(figure.cpuMicros()) + " us)" : "");
  }

  static String number(double value) {
    return String.format(
        Locale.ROOT, value >= 100 ? "%,.0f" : value >= 10 ? "%.1f" : "%.2f", value);
  }

  static double round(double value) {
    return Math.round(value * 1000) / 1000.0;
  }
}
