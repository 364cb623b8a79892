package io.belfry.server.config;

import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Reads a time zone's name. The message of an error suggests the one that was meant. */
public final class TimeZones {
  private static final String EXAMPLE =
      "a region and city of the tz database, such as Asia/Shanghai or America/Chicago, or UTC";

  /** Common names that the tz database lacks. */
  private static final Map<String, String> ALIASES =
      Map.of(
          "beijing", "Asia/Shanghai",
          "china", "Asia/Shanghai",
          "北京", "Asia/Shanghai",
          "北京时间", "Asia/Shanghai",
          "上海", "Asia/Shanghai",
          "delhi", "Asia/Kolkata",
          "mumbai", "Asia/Kolkata");

  private TimeZones() {}

  public static ZoneId parse(String text) {
    if (ZoneId.getAvailableZoneIds().contains(text)) {
      return ZoneId.of(text);
    }
    // In TZ, which cron reads, UTC+8 is eight hours west. Most people mean east.
    if (text.matches("(?i)(UTC|GMT) ?[+-].*")) {
      throw new IllegalArgumentException(
          "is ambiguous: in the TZ variable, UTC+8 is west of Greenwich. Write %s; or an offset alone, such as +08:00."
              .formatted(EXAMPLE));
    }
    if (text.matches("[+-]\\d\\d:\\d\\d")) {
      try {
        return ZoneId.of(text);
      } catch (DateTimeException e) {
        throw new IllegalArgumentException("must be an offset from -18:00 to +18:00.", e);
      }
    }
    throw new IllegalArgumentException(problem(text));
  }

  private static String problem(String text) {
    Map<String, String> zones = zonesByLowerCaseName();
    String typed = text.toLowerCase(Locale.ROOT).replace(' ', '_');
    Optional<String> meant =
        Optional.ofNullable(zones.get(typed)).or(() -> Optional.ofNullable(zones.get(city(typed))));
    if (meant.isEmpty() && typed.matches("[a-z]{1,4}")) {
      return "is an abbreviation, and those are ambiguous: CST is used in China, Cuba and the USA. Write %s."
          .formatted(EXAMPLE);
    }
    return meant
        .or(() -> Spelling.nearest(typed, zones.keySet()).map(zones::get))
        .map(zone -> "is not a known time zone. Did you mean \"" + zone + "\"?")
        .orElse("is not a known time zone. Write " + EXAMPLE + ".");
  }

  /** Each zone under its whole name, and under its city's. */
  private static Map<String, String> zonesByLowerCaseName() {
    Map<String, String> zones = new TreeMap<>(ALIASES);
    for (String zone : ZoneId.getAvailableZoneIds().stream().sorted().toList()) {
      String name = zone.toLowerCase(Locale.ROOT);
      zones.put(name, zone);
      zones.putIfAbsent(city(name), zone);
    }
    return zones;
  }

  private static String city(String zone) {
    return zone.substring(zone.lastIndexOf('/') + 1);
  }

  /** {@code alerts.time-zone}, or else the machine's. */
  public static ZoneId ofAlerts(Section root) {
    return root.section("alerts")
        .optional("time-zone", TimeZones::parse)
        .orElseGet(ZoneId::systemDefault);
  }
}
