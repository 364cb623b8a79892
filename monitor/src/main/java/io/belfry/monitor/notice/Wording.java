package io.belfry.monitor.notice;

import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The text of one alert. The result is always a single line. */
public final class Wording {
  /** The detail that tells a loss of history from one of alerts. */
  public static final String HISTORY_FULL =
      "too many entries wait for the database, so new ones are dropped until it takes them";

  private static final int NAME_LIMIT = 256;
  private static final int HOSTS_LIMIT = 64;
  private static final int DETAIL_LIMIT = 500;
  private static final int NOTE_LIMIT = 200;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss xxx", Locale.ROOT);

  private Wording() {}

  /** Such as {@code crawlers/w1 is down (host box-7, exit status 1, 2 left)}. */
  public static String summary(Alert alert, Language language) {
    return summary(new NoticeItem(alert, false), language);
  }

  private static String summary(NoticeItem item, Language language) {
    String summary = headline(item, language);
    String detail = item.alert().facts().detail();
    if (detail != null && !detail.isBlank()) {
      // A problem's detail says which problem is solved.
      boolean past =
          reportsRecovery(item)
              && item.alert().kind() != AlertKind.MEMBER_PROBLEM
              && item.alert().kind() != AlertKind.STATE_LOST;
      summary =
          (past ? Phrase.WITH_PAST_DETAIL : Phrase.WITH_DETAIL)
              .in(language, summary, Details.in(language, Text.line(detail, DETAIL_LIMIT)));
    }
    List<String> facts = facts(item, language);
    return facts.isEmpty()
        ? summary
        : Phrase.WITH_FACTS.in(language, summary, String.join(Phrase.COMMA.in(language), facts));
  }

  /** The summary, and when it happened. */
  static String line(NoticeItem item, Language language, ZoneId zone) {
    String summary = summary(item, language);
    if (item.alert().kind() == AlertKind.TEST) {
      return summary;
    }
    Alert alert = item.alert();
    String since = TIME.format(alert.since().atZone(zone));
    Phrase began =
        switch (alert.kind()) {
          case JOB_MISSED -> Phrase.DUE;
          case JOB_OVERDUE -> Phrase.STARTED;
          default -> Phrase.SINCE;
        };
    Resolution resolution = alert.resolution();
    if (resolution == null) {
      return began.in(language, summary, since);
    }
    String end = TIME.format(resolution.at().atZone(zone));
    if (!alert.kind().aboutJob()) {
      return Phrase.BETWEEN.in(language, summary, since, end);
    }
    // "From ... to ..." would read as the length of a run.
    return reportsLaterRun(item)
        ? Phrase.AT.in(language, summary, end)
        : Phrase.RESOLVED_AT.in(language, began.in(language, summary, since), end);
  }

  /** Whether the headline is about the run that ended a job's incident, and not about the fault. */
  private static boolean reportsLaterRun(NoticeItem item) {
    Resolution resolution = item.alert().resolution();
    return item.alert().kind().aboutJob()
        && resolution != null
        && resolution.cause() == Resolution.Cause.RECOVERED
        && !item.firedAndResolved();
  }

  /** Whether it is good news about a fault that its reader knows. */
  private static boolean reportsRecovery(NoticeItem item) {
    Resolution resolution = item.alert().resolution();
    return resolution != null
        && !item.firedAndResolved()
        && (resolution.cause() == Resolution.Cause.RECOVERED
            || resolution.cause() == Resolution.Cause.REPLACED);
  }

  /** Such as {@code Host box-7 lost 15 members}. */
  static String headline(List<HostLoss> losses, Language language) {
    int deaths = losses.stream().mapToInt(loss -> loss.incidents().size()).sum();
    String hosts =
        Text.line(
            losses.stream()
                .map(HostLoss::host)
                .collect(Collectors.joining(Phrase.COMMA.in(language))),
            HOSTS_LIMIT);
    return losses.size() == 1
        ? Phrase.HOST_LOST.in(language, hosts, deaths)
        : Phrase.HOSTS_LOST.in(language, losses.size(), deaths, hosts);
  }

  /** Who, and what happened to them. */
  static String headline(NoticeItem item, Language language) {
    Alert alert = item.alert();
    // Lost state with a detail is a queue that overflowed, and without one a wipe.
    boolean dropped = alert.kind() == AlertKind.STATE_LOST && alert.facts().detail() != null;
    String subject = subject(alert);
    Phrase loss =
        HISTORY_FULL.equals(alert.facts().detail())
            ? Phrase.HISTORY_DROPPED
            : Phrase.ALERTS_DROPPED;
    String fault = (dropped ? loss : alert.kind().firing).in(language, subject);
    Resolution resolution = alert.resolution();
    Acknowledgement ack = alert.ack();
    if (ack != null) {
      return ack.by() == null
          ? Phrase.ACKNOWLEDGED.in(language, fault)
          : Phrase.ACKNOWLEDGED_BY.in(language, Text.line(ack.by(), NAME_LIMIT), fault);
    }
    if (resolution == null) {
      return alert.reminder() ? Phrase.REMINDER.in(language, fault) : fault;
    }
    return switch (resolution.cause()) {
      case FORGOTTEN -> Phrase.FORGOTTEN.in(language, fault);
      case CLOSED -> Phrase.CLOSED.in(language, fault);
      case REPLACED ->
          (item.firedAndResolved() ? Phrase.DIED_AND_REPLACED : Phrase.REPLACED)
              .in(language, subject, Text.line(String.valueOf(resolution.newcomer()), NAME_LIMIT));
      case RECOVERED -> {
        if (!item.firedAndResolved()) {
          yield dropped ? fault : alert.kind().recovered.in(language, subject);
        }
        yield alert.kind() == AlertKind.MEMBER_DOWN
            ? Phrase.DIED_AND_BACK.in(language, subject)
            : Phrase.BRIEF.in(language, fault);
      }
    };
  }

  /** How long an acknowledgement holds, and its note. */
  static String terms(Acknowledgement ack, Language language, ZoneId zone) {
    String until = Phrase.ACK_UNTIL.in(language, TIME.format(ack.until().atZone(zone)));
    return ack.note() == null
        ? until
        : Phrase.ACK_NOTE.in(language, until, Text.line(ack.note(), NOTE_LIMIT));
  }

  /** What happened, in a word or two. */
  static String state(NoticeItem item, Language language) {
    String fault = item.alert().kind().shortForm.in(language);
    if (item.firedAndResolved()) {
      Phrase brief = item.alert().kind().aboutJob() ? Phrase.SHORT_JOB_BRIEF : Phrase.SHORT_BRIEF;
      return brief.in(language, fault);
    }
    if (item.alert().resolved()) {
      return Phrase.SHORT_RESOLVED.in(language);
    }
    if (item.alert().ack() != null) {
      return Phrase.SHORT_ACKNOWLEDGED.in(language);
    }
    return item.alert().reminder() ? Phrase.SHORT_STILL.in(language, fault) : fault;
  }

  static String subject(Alert alert) {
    return Stream.of(alert.group(), alert.member())
        .filter(Objects::nonNull)
        .map(name -> Text.line(name, NAME_LIMIT))
        .collect(Collectors.joining("/"));
  }

  private static List<String> facts(NoticeItem item, Language language) {
    Alert alert = item.alert();
    Facts facts = alert.facts();
    if (reportsLaterRun(item)) {
      return facts.deaths() == null
          ? List.of()
          : List.of(Phrase.AFTER_FAILURES.in(language, facts.deaths()));
    }
    List<String> parts = new ArrayList<>();
    if (facts.host() != null && !facts.host().equals(alert.member())) {
      parts.add(Phrase.HOST.in(language, Text.line(facts.host(), NAME_LIMIT)));
    }
    if (facts.exitStatus() != null && !reportsRecovery(item)) {
      parts.add(ExitStatuses.describe(facts.exitStatus(), language));
    }
    if (facts.deaths() != null) {
      parts.add(
          (alert.kind().aboutJob() ? Phrase.FAILURES : Phrase.DEATHS).in(language, facts.deaths()));
    }
    if (facts.left() != null) {
      parts.add((alert.resolved() ? Phrase.PRESENT : Phrase.LEFT).in(language, facts.left()));
    }
    if (facts.minimum() != null && facts.minimum() > 0) {
      parts.add(Phrase.MINIMUM.in(language, facts.minimum()));
    }
    if (facts.pingMayBeLost()) {
      parts.add(Phrase.PING_MAY_BE_LOST.in(language));
    }
    return parts;
  }
}
