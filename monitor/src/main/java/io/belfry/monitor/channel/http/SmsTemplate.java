package io.belfry.monitor.channel.http;

import io.belfry.monitor.notice.Alert;
import io.belfry.monitor.notice.Notice;
import io.belfry.monitor.notice.NoticeText;
import io.belfry.monitor.notice.Text;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * An approved template with the variables {@code group}, {@code member}, {@code event} and {@code
 * note}. Aliyun refuses a value that is empty or too long, or holds an IP address, domain or URL.
 *
 * @param variableLimit the most characters in one value
 */
public record SmsTemplate(String signName, String code, int variableLimit) {
  public static final int LEAST_VARIABLE_LIMIT = 20;

  /** Dots and colons make addresses; brackets and other symbols are refused by some carriers. */
  private static final Pattern UNSAFE =
      Pattern.compile("(?:[^\\p{L}\\p{N}_-]|[^\\x{0}-\\x{FFFF}])+");

  Map<String, String> variables(Notice notice) {
    NoticeText text = new NoticeText(notice);
    return Map.of(
        "group", firstOf(text.names(Alert::group), "Belfry"),
        "member", firstOf(text.hosts().isEmpty() ? text.names(Alert::member) : text.hosts(), "-"),
        "event", text.event(variableLimit),
        "note", text.note());
  }

  private String firstOf(List<String> names, String none) {
    if (names.isEmpty()) {
      return none;
    }
    String others = names.size() > 1 ? " +" + (names.size() - 1) : "";
    return rewrite(names.get(0), variableLimit - others.length()) + others;
  }

  private static String rewrite(String name, int limit) {
    // The first label identifies a host. If shortening would cut into it, drop the domain instead.
    int dot = name.indexOf('.');
    String kept = name.length() > limit && dot > limit / 2 ? name.substring(0, dot) : name;
    return Text.line(UNSAFE.matcher(kept).replaceAll("-"), limit);
  }
}
