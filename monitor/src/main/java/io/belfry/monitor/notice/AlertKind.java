package io.belfry.monitor.notice;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** What an alert is about, and the phrases that describe it. */
public enum AlertKind {
  MEMBER_DOWN(Phrase.DOWN, Phrase.BACK, Phrase.SHORT_DOWN),
  MEMBER_FLAPPING(Phrase.FLAPPING, Phrase.STEADY, Phrase.SHORT_FLAPPING),
  MEMBER_STALLED(Phrase.STALLED, Phrase.PROGRESSING, Phrase.SHORT_STALLED),
  MEMBER_PROBLEM(Phrase.PROBLEM, Phrase.SOLVED, Phrase.SHORT_PROBLEM),
  JOB_FAILED(Phrase.JOB_FAILED, Phrase.JOB_SUCCEEDED, Phrase.SHORT_JOB_FAILED),
  JOB_MISSED(Phrase.JOB_MISSED, Phrase.JOB_SUCCEEDED, Phrase.SHORT_JOB_MISSED),
  JOB_OVERDUE(Phrase.JOB_OVERDUE, Phrase.JOB_ENDED, Phrase.SHORT_JOB_OVERDUE),
  GROUP_BELOW_MINIMUM(Phrase.BELOW_MINIMUM, Phrase.ENOUGH, Phrase.SHORT_BELOW_MINIMUM),
  GROUP_UNREADABLE(Phrase.UNREADABLE, Phrase.READABLE, Phrase.SHORT_UNREADABLE),
  GATEWAY_UNREACHABLE(Phrase.UNREACHABLE, Phrase.REACHABLE, Phrase.SHORT_UNREACHABLE),
  ZOOKEEPER_UNREACHABLE(Phrase.NO_ZOOKEEPER, Phrase.ZOOKEEPER_BACK, Phrase.SHORT_NO_ZOOKEEPER),
  /** It never recovers: its incident is closed. */
  STATE_LOST(Phrase.STATE_LOST, Phrase.STATE_LOST, Phrase.SHORT_STATE_LOST),
  CHANNEL_FAILING(Phrase.CHANNEL_FAILING, Phrase.CHANNEL_WORKS, Phrase.SHORT_CHANNEL_FAILING),
  /** Sent only by {@code belfry test-alert}; never stored or routed. */
  TEST(Phrase.TEST, Phrase.TEST, Phrase.SHORT_TEST);

  final Phrase firing;
  final Phrase recovered;
  final Phrase shortForm;

  AlertKind(Phrase firing, Phrase recovered, Phrase shortForm) {
    this.firing = firing;
    this.recovered = recovered;
    this.shortForm = shortForm;
  }

  /** The public name, such as {@code member-down}. */
  public String label() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  public boolean aboutJob() {
    return this == JOB_FAILED || this == JOB_MISSED || this == JOB_OVERDUE;
  }

  /** The kind with this public name, in any letter case. */
  public static Optional<AlertKind> ofLabel(String label) {
    return Arrays.stream(values()).filter(kind -> kind.label().equalsIgnoreCase(label)).findAny();
  }
}
