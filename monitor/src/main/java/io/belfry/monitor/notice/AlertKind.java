package io.belfry.monitor.notice;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What an alert is about. */
public enum AlertKind {
  MEMBER_DOWN,
  MEMBER_FLAPPING,
  MEMBER_STALLED,
  MEMBER_PROBLEM,
  GROUP_BELOW_MINIMUM,
  GROUP_UNREADABLE,
  GATEWAY_UNREACHABLE,
  ZOOKEEPER_UNREACHABLE,
  STATE_LOST,
  CHANNEL_FAILING,
  /** Sent only by {@code belfry test-alert}; never stored or routed. */
  TEST;

  /** The public name, such as {@code member-down}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** The kind with this public name, in any letter case. */
  public static Optional<AlertKind> ofLabel(String label) {
    return Arrays.stream(values()).filter(kind -> kind.label().equalsIgnoreCase(label)).findAny();
  }
}
