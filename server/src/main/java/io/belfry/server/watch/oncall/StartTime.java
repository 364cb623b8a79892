package io.belfry.server.watch.oncall;

import io.belfry.server.config.Units;
import java.text.Normalizer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;

/** Reads when a silence begins. */
final class StartTime {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("H:mm[:ss]", Locale.ROOT);

  private StartTime() {}

  /** A time without an offset is in the zone of {@code now}, and without a date the next such. */
  static Instant parse(String text, ZonedDateTime now) {
    String typed = Normalizer.normalize(text, Normalizer.Form.NFKC).strip();
    try {
      if (!typed.contains(":")) {
        return now.toInstant().plus(Units.duration(typed));
      }
      if (!typed.contains("-")) {
        LocalDateTime today = now.toLocalDate().atTime(LocalTime.parse(typed, TIME));
        // Within its own minute, a time still means today.
        boolean past = today.isBefore(now.toLocalDateTime().truncatedTo(ChronoUnit.MINUTES));
        return today.plusDays(past ? 1 : 0).atZone(now.getZone()).toInstant();
      }
      String iso = typed.replaceFirst(" +", "T").replace(" ", "");
      TemporalAccessor time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(iso, ZonedDateTime::from, LocalDateTime::from);
      return Instant.from(time instanceof LocalDateTime local ? local.atZone(now.getZone()) : time);
    } catch (DateTimeException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "must be a time such as 02:00, 2026-03-01 02:00 or 2026-03-01T02:00:00+08:00, or a wait such as 2h.",
          e);
    }
  }
}
