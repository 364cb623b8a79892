package io.belfry.server.watch;

import io.belfry.monitor.decide.Policy;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Finds the times of the week at which every channel is quiet. */
final class HoursCheck {
  private static final LocalDateTime A_MONDAY = LocalDateTime.of(2024, 1, 1, 0, 0);
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("EEE HH:mm", Locale.ENGLISH);

  private HoursCheck() {}

  static Optional<String> warning(Policy policy) {
    Predicate<LocalDateTime> covered =
        time ->
            policy.channels().stream().anyMatch(channel -> channel.route().hours().include(time));
    List<LocalDateTime> gaps =
        weekFrom(A_MONDAY)
            .filter(time -> !covered.test(time) && covered.test(time.minusMinutes(1)))
            .toList();
    if (gaps.isEmpty()) {
      return Optional.empty();
    }
    LocalDateTime end = weekFrom(gaps.get(0)).filter(covered).findFirst().orElseThrow();
    return Optional.of(
        "No channel's `hours` and `days` include %s to %s (%s)%s. Alerts wait until a channel's hours begin."
            .formatted(
                TIME.format(gaps.get(0)),
                TIME.format(end),
                policy.zone(),
                gaps.size() == 1 ? "" : ", the first of " + gaps.size() + " such times in a week"));
  }

  private static Stream<LocalDateTime> weekFrom(LocalDateTime start) {
    return Stream.iterate(
        start, time -> time.isBefore(start.plusWeeks(1)), time -> time.plusMinutes(1));
  }
}
