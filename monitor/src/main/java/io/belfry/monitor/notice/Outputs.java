package io.belfry.monitor.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Shares a notice's room among its alerts' outputs. One that is cut keeps its end. */
public final class Outputs {
  /** The most that one notice gives to outputs, whatever its channel would take. */
  static final int MAX_BYTES = 256 * 1024;

  /** Less would not show one line, so the last alerts go without their output instead. */
  private static final int SMALLEST_SHARE = 200;

  private static final String CUT = "...";

  private Outputs() {}

  /** The outputs as they are, by incident. The first alerts are the first to get room. */
  public static Map<String, String> plain(List<Alert> alerts) {
    return fit(alerts, MAX_BYTES, UnaryOperator.identity());
  }

  /**
   * The outputs by incident, each line on a new line and quoted, so that none can pass for
   * Belfry's.
   *
   * @param room in UTF-8, after escaping
   */
  static Map<String, String> quoted(List<Alert> alerts, int room, UnaryOperator<String> escape) {
    return fit(
        alerts,
        Math.min(room, MAX_BYTES),
        output -> escape.apply(("\n" + output).replaceAll("\\R", "\n> ")));
  }

  private static Map<String, String> fit(
      List<Alert> alerts, int room, UnaryOperator<String> render) {
    // The shortest first, so that what they leave of their share goes to the longer ones.
    List<Alert> chosen =
        alerts.stream()
            .filter(alert -> alert.facts().output() != null)
            .limit(Math.max(1, room / SMALLEST_SHARE))
            .sorted(Comparator.comparingInt(alert -> output(alert).length()))
            .toList();
    Map<String, String> fitted = new HashMap<>();
    for (int i = 0; i < chosen.size(); i++) {
      Alert alert = chosen.get(i);
      Optional<String> end = end(output(alert), room / (chosen.size() - i), render);
      if (end.isPresent()) {
        fitted.put(alert.id(), end.get());
        room -= bytes(end.get());
      }
    }
    return fitted;
  }

  /** The longest end that fits once it is rendered. Empty if not one character does. */
  private static Optional<String> end(String output, int room, UnaryOperator<String> render) {
    String whole = render.apply(output);
    if (bytes(whole) <= room) {
      return Optional.of(whole);
    }
    int[] all = output.codePoints().toArray();
    Optional<String> longest = Optional.empty();
    int fits = 0;
    int tooMany = Math.min(all.length, room);
    while (tooMany - fits > 1) {
      int count = (fits + tooMany) / 2;
      String end = render.apply(CUT + new String(all, all.length - count, count));
      if (bytes(end) <= room) {
        fits = count;
        longest = Optional.of(end);
      } else {
        tooMany = count;
      }
    }
    return longest;
  }

  private static String output(Alert alert) {
    return requireNonNull(alert.facts().output());
  }

  private static int bytes(String text) {
    return text.getBytes(UTF_8).length;
  }
}
