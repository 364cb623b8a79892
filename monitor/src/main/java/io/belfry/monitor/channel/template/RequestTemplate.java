package io.belfry.monitor.channel.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.monitor.channel.ChatEscapes;
import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Facts;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeItem;
import io.belfry.monitor.notice.NoticeText;
import io.belfry.monitor.notice.Wording;
import java.util.Base64;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.UnaryOperator;

/**
 * The request that a webhook with a {@code body} makes of a notice.
 *
 * @param maxText the room for {@code text}, in UTF-8
 * @param markdown whether the service reads Markdown
 */
public record RequestTemplate(
    Template body, Map<String, Template> headers, int maxText, boolean markdown) {
  /** PagerDuty takes a summary of 1,024 characters. */
  private static final int LINE_BYTES = 1_000;

  /** The headers and the body for one notice. */
  public record Filled(Map<String, String> headers, String body) {}

  public Filled fill(Notice notice) {
    Map<Variable, String> values = values(notice);
    Map<String, String> filled = new HashMap<>();
    headers.forEach((name, template) -> filled.put(name, headerValue(template.render(values))));
    filled.values().removeIf(String::isEmpty);
    return new Filled(filled, body.render(values));
  }

  /** ASCII as it is, and anything else as an encoded word of RFC 2047. */
  public static String headerValue(String text) {
    // A name that looked like an encoded word would be decoded by the receiver.
    return text.matches("[ -~]*") && !text.matches("(?i).*=\\?.*\\?[bq]\\?.*")
        ? text.strip()
        : "=?UTF-8?B?" + Base64.getEncoder().encodeToString(text.getBytes(UTF_8)) + "?=";
  }

  private Map<Variable, String> values(Notice notice) {
    UnaryOperator<String> escape = markdown ? ChatEscapes::markdown : ChatEscapes::anyChat;
    var text = new NoticeText(notice);
    List<NoticeItem> items = NoticeItem.of(notice);
    boolean firing = items.stream().anyMatch(item -> !item.alert().resolved());
    Alert first = items.get(0).alert();
    Facts facts = first.facts();
    Map<Variable, String> values = new EnumMap<>(Variable.class);
    values.put(Variable.TITLE, NoticeText.shortened(text.title(), LINE_BYTES, escape));
    values.put(Variable.TEXT, text.body(maxText, escape));
    values.put(Variable.STATUS, firing ? "firing" : "resolved");
    values.put(Variable.FIRING, firing ? "true" : "");
    values.put(Variable.COUNT, Integer.toString(items.size()));
    values.put(Variable.CONSOLE, Objects.toString(notice.consoleUrl(), ""));
    values.put(Variable.RUNBOOK, Objects.toString(notice.runbook(first), ""));
    values.put(Variable.ID, first.id());
    values.put(Variable.KIND, first.kind().label());
    values.put(
        Variable.SUMMARY,
        NoticeText.shortened(Wording.summary(first, notice.language()), LINE_BYTES, escape));
    values.put(Variable.SINCE, first.since().toString());
    values.put(Variable.GROUP, Objects.toString(first.group(), ""));
    values.put(Variable.MEMBER, Objects.toString(first.member(), ""));
    values.put(Variable.HOST, Objects.toString(facts.host(), ""));
    values.put(Variable.EXIT_STATUS, Objects.toString(facts.exitStatus(), ""));
    values.put(Variable.OUTPUT, first.resolved() ? "" : Objects.toString(facts.output(), ""));
    return values;
  }
}
