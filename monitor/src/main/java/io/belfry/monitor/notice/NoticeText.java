package io.belfry.monitor.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The text of a whole notice, within a channel's size limit. Every incident is named or counted.
 */
public final class NoticeText {
  /** Begins every text, so that it can serve as a chat bot's keyword or a mail filter. */
  private static final String PREFIX = "[Belfry] ";

  private static final int TITLE_LIMIT = 200;
  private static final int SHORTEST_HEAD = 40;
  private static final DateTimeFormatter SHORT_TIME =
      DateTimeFormatter.ofPattern("MM-dd HH:mm xxx", Locale.ROOT);

  private final Notice notice;
  private final Language language;
  private final List<NoticeItem> items;
  private final List<HostLoss> hostLosses;

  public NoticeText(Notice notice) {
    this.notice = notice;
    this.language = notice.language();
    this.items = NoticeItem.of(notice);
    // A retry may hold only some of the alerts for which the losses were found.
    Set<String> firing =
        items.stream()
            .filter(NoticeItem::needsAction)
            .map(item -> item.alert().id())
            .collect(toSet());
    this.hostLosses =
        notice.hostLosses().stream()
            .filter(loss -> loss.incidents().stream().anyMatch(firing::contains))
            .toList();
  }

  /** One line, fit for a mail's subject. */
  public String title() {
    if (single()) {
      return PREFIX + Text.line(Wording.headline(items.get(0), language), TITLE_LIMIT);
    }
    String countByState = overview();
    String groups = String.join(Phrase.COMMA.in(language), names(Alert::group));
    return PREFIX
        + (groups.isEmpty()
            ? countByState
            : Phrase.WITH_FACTS.in(language, countByState, Text.line(groups, TITLE_LIMIT / 2)));
  }

  private boolean single() {
    return items.size() == 1 && hostLosses.isEmpty();
  }

  /** What hosts have lost, and then how many of the other incidents are in each state. */
  private String overview() {
    Set<String> lost =
        hostLosses.stream().flatMap(loss -> loss.incidents().stream()).collect(toSet());
    String others =
        countByState(
            items.stream().filter(item -> !lost.contains(item.alert().id())).toList(),
            item -> Wording.state(item, language));
    if (hostLosses.isEmpty()) {
      return others;
    }
    String hosts = Wording.headline(hostLosses, language);
    return others.isEmpty() ? hosts : Phrase.ALSO.in(language, hosts, others);
  }

  /** The hosts that have lost several members, the worst first. */
  public List<String> hosts() {
    return hostLosses.stream().map(HostLoss::host).toList();
  }

  /**
   * The whole notice as plain text. Programs' outputs get the room that is left once every incident
   * is named.
   *
   * @param maxBytes in UTF-8, after escaping
   * @param escape keeps a line from being read as the channel's markup
   */
  public String body(int maxBytes, UnaryOperator<String> escape) {
    String bare = compose(maxBytes, escape, Map.of());
    List<Alert> faults =
        items.stream().filter(NoticeItem::reportsFault).map(NoticeItem::alert).toList();
    Map<String, String> outputs = Outputs.quoted(faults, maxBytes - bytes(bare), escape);
    return outputs.isEmpty() ? bare : compose(maxBytes, escape, outputs);
  }

  /** The same, and then a line in the channel's own markup, unless that is empty. */
  public String body(int maxBytes, UnaryOperator<String> escape, String lastLine) {
    String end = lastLine.isEmpty() ? "" : "\n" + lastLine;
    return body(maxBytes - bytes(end), escape) + end;
  }

  /** The same for an SMS, which is paid by length and shows on a locked phone. */
  public String bodyWithoutOutputs(int maxBytes) {
    return compose(maxBytes, UnaryOperator.identity(), Map.of());
  }

  /** The outputs must fit in what the rest leaves. They are left out unless all of that fits. */
  private String compose(int maxBytes, UnaryOperator<String> escape, Map<String, String> outputs) {
    String footer = escape.apply(footer());
    footer = runbooks((maxBytes - bytes(footer)) / 3, escape) + footer;
    int room = maxBytes - bytes(footer);
    if (single()) {
      String line = PREFIX + Wording.line(items.get(0), language, notice.zone());
      String fitted = shortened(line, room, escape);
      boolean whole = fitted.equals(escape.apply(line));
      return fitted + (whole ? outputs.getOrDefault(items.get(0).alert().id(), "") : "") + footer;
    }
    room -= bytes(more(items.size()));
    String head = shortened(title(), room, escape);
    room -= bytes(head);
    List<String> lines = new ArrayList<>();
    for (NoticeItem item : items) {
      String line = "\n- " + escape.apply(Wording.line(item, language, notice.zone()));
      room -= bytes(line);
      if (room < 0) {
        return head + String.join("", lines) + more(items.size() - lines.size()) + footer;
      }
      lines.add(line);
    }
    StringBuilder body = new StringBuilder(head);
    for (int i = 0; i < items.size(); i++) {
      body.append(lines.get(i)).append(outputs.getOrDefault(items.get(i).alert().id(), ""));
    }
    return body.append(footer).toString();
  }

  /** The distinct groups or members that the notice names, the most urgent first. */
  public List<String> names(Function<Alert, @Nullable String> name) {
    return items.stream()
        .map(NoticeItem::alert)
        .map(name)
        .filter(Objects::nonNull)
        .distinct()
        .toList();
  }

  /** What happened, for a template's variable: {@code down, 2 left} or {@code 200 down}. */
  public String event(int limit) {
    String event;
    if (!hostLosses.isEmpty()) {
      event =
          Phrase.SHORT_HOST_LOST.in(
              language, hostLosses.stream().mapToInt(loss -> loss.incidents().size()).sum());
    } else if (items.size() == 1) {
      Alert alert = items.get(0).alert();
      event = Wording.state(items.get(0), language);
      if (!alert.resolved() && alert.facts().left() != null) {
        String longer =
            event + Phrase.COMMA.in(language) + Phrase.LEFT.in(language, alert.facts().left());
        event = longer.length() <= limit ? longer : event;
      }
    } else {
      event = countByState(items, item -> Wording.state(item, language));
      if (event.length() > limit) {
        event = countByState(items, this::firingOrResolved);
      }
      if (event.length() > limit) {
        event = countByState(items, item -> Phrase.SHORT_ALERTS.in(language));
      }
    }
    return Text.line(event, limit);
  }

  /** For a template's variable: when it happened, unless this is the day's last message. */
  public String note() {
    if (notice.lastToday()) {
      return Phrase.SHORT_LAST_TODAY.in(language);
    }
    Alert first = items.get(0).alert();
    return SHORT_TIME
        .withZone(notice.zone())
        .format(first.resolution() == null ? first.since() : first.resolution().at());
  }

  private String firingOrResolved(NoticeItem item) {
    return (item.alert().resolved() ? Phrase.SHORT_RESOLVED : Phrase.SHORT_FIRING).in(language);
  }

  private String countByState(List<NoticeItem> counted, Function<NoticeItem, String> state) {
    return counted.stream()
        .collect(groupingBy(state, LinkedHashMap::new, counting()))
        .entrySet()
        .stream()
        .map(count -> Phrase.COUNTED.in(language, count.getValue(), count.getKey()))
        .collect(joining(Phrase.COMMA.in(language)));
  }

  private String more(int count) {
    return "\n" + Phrase.MORE.in(language, count);
  }

  /** A notice announces one acknowledgement at most, however many incidents that took. */
  private String ackTerms() {
    return items.stream()
        .map(item -> item.alert().ack())
        .filter(Objects::nonNull)
        .findFirst()
        .map(ack -> "\n" + Wording.terms(ack, language, notice.zone()))
        .orElse("");
  }

  /** A line for each runbook that is needed, while there is room. A link is never cut. */
  private String runbooks(int room, UnaryOperator<String> escape) {
    Map<String, Alert> firstAlerts = new LinkedHashMap<>();
    for (NoticeItem item : items) {
      String runbook = notice.runbook(item.alert());
      if (runbook != null && item.needsAction()) {
        firstAlerts.putIfAbsent(runbook, item.alert());
      }
    }
    StringBuilder lines = new StringBuilder();
    for (var first : firstAlerts.entrySet()) {
      Alert alert = first.getValue();
      String owner =
          alert.kind().aboutJob() ? Wording.subject(alert) : String.valueOf(alert.group());
      String line =
          "\n"
              + escape.apply(
                  items.size() == 1
                      ? Phrase.RUNBOOK.in(language, first.getKey())
                      : Phrase.RUNBOOK_FOR.in(
                          language, Text.line(owner, SHORTEST_HEAD), first.getKey()));
      if (bytes(line) <= room) {
        lines.append(line);
        room -= bytes(line);
      }
    }
    return lines.toString();
  }

  private String footer() {
    return ackTerms()
        + "\n"
        + Phrase.TIME_ZONE.in(language, Text.zone(notice.zone()))
        + (notice.lastToday() ? "\n" + Phrase.LAST_TODAY.in(language) : "")
        + (notice.ackUrl() == null ? "" : "\n" + Phrase.ACK_LINK.in(language, notice.ackUrl()))
        + (notice.consoleUrl() == null
            ? ""
            : "\n" + Phrase.CONSOLE.in(language, notice.consoleUrl()));
  }

  /** The line, escaped, with its middle left out until that fits so many bytes. */
  public static String shortened(String line, int room, UnaryOperator<String> escape) {
    String fitted = escape.apply(line);
    for (int limit = line.length(); bytes(fitted) > room && limit > SHORTEST_HEAD; limit -= 8) {
      fitted = escape.apply(Text.line(line, limit));
    }
    return fitted;
  }

  private static int bytes(String text) {
    return text.getBytes(UTF_8).length;
  }
}
