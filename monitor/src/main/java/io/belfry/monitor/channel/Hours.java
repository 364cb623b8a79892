package io.belfry.monitor.channel;

import java.time.DayOfWeek;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * When a channel may be sent to, by the local clock.
 *
 * @param to if it is not after {@code from}, it is on the next day
 * @param days on which the hours begin
 */
public record Hours(LocalTime from, LocalTime to, Set<DayOfWeek> days) {
  public static final Hours ALWAYS =
      new Hours(LocalTime.MIDNIGHT, LocalTime.MIDNIGHT, EnumSet.allOf(DayOfWeek.class));

  public Hours {
    days = Set.copyOf(days);
  }

  public boolean include(Instant time, ZoneId zone) {
    return include(LocalDateTime.ofInstant(time, zone));
  }

  public boolean include(LocalDateTime local) {
    LocalTime time = local.toLocalTime();
    boolean overnight = !to.isAfter(from);
    return time.isBefore(from)
        ? overnight && time.isBefore(to) && days.contains(local.getDayOfWeek().minus(1))
        : (overnight || time.isBefore(to)) && days.contains(local.getDayOfWeek());
  }

  /** When the latest quiet time ended. Empty if there never is one. */
  public Optional<Instant> lastBegan(Instant now, ZoneId zone) {
    if (from.equals(to) && days.size() == DayOfWeek.values().length) {
      return Optional.empty();
    }
    return Stream.iterate(LocalDate.ofInstant(now, zone), day -> day.minusDays(1))
        .limit(DayOfWeek.values().length + 1L)
        .map(day -> day.atTime(from))
        .filter(start -> include(start) && !include(start.minusSeconds(1)))
        .map(start -> start.atZone(zone).toInstant())
        .filter(start -> !start.isAfter(now))
        .findFirst();
  }
}
