package io.belfry.monitor.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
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
      DateTimeFormatter.ofPattern("MM-dd HH:mm", Locale.ROOT).withZone(ZoneId.systemDefault());

  private final Notice notice;
  private final Language language;
  private final List<NoticeItem> items;

  public NoticeText(Notice notice) {
    this.notice = notice;
    this.language = notice.language();
    this.items = NoticeItem.of(notice);
  }

  /** One line, fit for a mail's subject. */
  public String title() {
    if (items.size() == 1) {
      return PREFIX + Text.line(Wording.headline(items.get(0), language), TITLE_LIMIT);
    }
    String countByState = countByState(item -> Wording.state(item, language));
    String groups = String.join(Phrase.COMMA.in(language), names(Alert::group));
    return PREFIX
        + (groups.isEmpty()
            ? countByState
            : Phrase.WITH_FACTS.in(language, countByState, Text.line(groups, TITLE_LIMIT / 2)));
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

  /** The same for an SMS, which is paid by length and shows on a locked phone. */
  public String bodyWithoutOutputs(int maxBytes) {
    return compose(maxBytes, UnaryOperator.identity(), Map.of());
  }

  /** The outputs must fit in what the rest leaves. They are left out unless all of that fits. */
  private String compose(int maxBytes, UnaryOperator<String> escape, Map<String, String> outputs) {
    String footer = escape.apply(footer());
    int room = maxBytes - bytes(footer);
    if (items.size() == 1) {
      String line = PREFIX + Wording.line(items.get(0), language);
      String fitted = shortened(line, room, escape);
      boolean whole = fitted.equals(escape.apply(line));
      return fitted + (whole ? outputs.getOrDefault(items.get(0).alert().id(), "") : "") + footer;
    }
    room -= bytes(more(items.size()));
    String head = shortened(title(), room, escape);
    room -= bytes(head);
    List<String> lines = new ArrayList<>();
    for (NoticeItem item : items) {
      String line = "\n- " + escape.apply(Wording.line(item, language));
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
    if (items.size() == 1) {
      Alert alert = items.get(0).alert();
      event = Wording.state(items.get(0), language);
      if (!alert.resolved() && alert.facts().left() != null) {
        String longer =
            event + Phrase.COMMA.in(language) + Phrase.LEFT.in(language, alert.facts().left());
        event = longer.length() <= limit ? longer : event;
      }
    } else {
      event = countByState(item -> Wording.state(item, language));
      if (event.length() > limit) {
        event = countByState(this::firingOrResolved);
      }
      if (event.length() > limit) {
        event = countByState(item -> Phrase.SHORT_ALERTS.in(language));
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
    return SHORT_TIME.format(first.resolution() == null ? first.since() : first.resolution().at());
  }

  private String firingOrResolved(NoticeItem item) {
    return (item.alert().resolved() ? Phrase.SHORT_RESOLVED : Phrase.SHORT_FIRING).in(language);
  }

  private String countByState(Function<NoticeItem, String> state) {
    return items.stream()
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
        .map(ack -> "\n" + Wording.terms(ack, language))
        .orElse("");
  }

  private String footer() {
    return ackTerms()
        + (notice.lastToday() ? "\n" + Phrase.LAST_TODAY.in(language) : "")
        + (notice.ackUrl() == null ? "" : "\n" + Phrase.ACK_LINK.in(language, notice.ackUrl()))
        + (notice.consoleUrl() == null
            ? ""
            : "\n" + Phrase.CONSOLE.in(language, notice.consoleUrl()));
  }

  private static String shortened(String line, int room, UnaryOperator<String> escape) {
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
