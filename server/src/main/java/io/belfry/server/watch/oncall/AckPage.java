package io.belfry.server.watch.oncall;

import static okio.ByteString.encodeUtf8;

import io.belfry.monitor.admin.AckService;
import io.belfry.monitor.admin.Status.AckView;
import io.belfry.monitor.notice.Language;
import io.belfry.monitor.notice.Wording;
import io.belfry.monitor.state.Incident;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** The HTML behind a notice's link. It needs no script, and no second request. */
record AckPage(Language language, ZoneId zone) {
  private static final int MAX_LISTED = 50;
  private static final int FEW = 3;
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm VV", Locale.ROOT);
  private static final String STYLE =
      """
      :root{color-scheme:light dark}
      body{font:17px/1.45 system-ui,sans-serif;max-width:34em;margin:0 auto;padding:1em;overflow-wrap:anywhere}
      h1{font-size:1.4em}
      ul{padding-left:1.2em}
      li{margin:.6em 0}
      small,label{display:block}
      label{margin:.8em 0}
      input,button{box-sizing:border-box;width:100%;min-height:48px;padding:0 .6em;font:inherit}
      button{border:0;border-radius:6px;background:#1d4ed8;color:#fff;font-weight:600}
      """;

  /** Allows the page's own style and form, and nothing else. */
  static final String SECURITY_POLICY =
      "default-src 'none'; style-src 'sha256-%s'; form-action 'self'; frame-ancestors 'none'; base-uri 'none'"
          .formatted(encodeUtf8(STYLE).sha256().base64());

  /** Why there is nothing to press. */
  enum Refusal {
    INVALID(404, "This link is not valid. It may have been cut short.", "链接无效，可能没有复制完整。"),
    EXPIRED(
        410,
        "This link has expired. Use a later notice, the console or belfry ack.",
        "链接已过期。请使用更新的通知、控制台或 belfry ack。"),
    NOTHING_OPEN(200, "Nothing in this notice is open any more.", "这条通知中的告警都已结束。"),
    OUTDATED(
        409,
        "Some monitors run an earlier release. Acknowledging works once they are upgraded.",
        "部分监控节点仍是旧版本，升级完成后才能认领。"),
    UNAVAILABLE(503, "Belfry cannot use ZooKeeper now. Try again.", "Belfry 暂时无法使用 ZooKeeper，请重试。");

    final int status;
    private final String english;
    private final String chinese;

    Refusal(int status, String english, String chinese) {
      this.status = status;
      this.english = english;
      this.chinese = chinese;
    }
  }

  /** Whichever of the two languages the browser prefers. */
  static Language language(String acceptLanguage) {
    try {
      return Locale.LanguageRange.parse(acceptLanguage).stream()
          .filter(range -> range.getWeight() > 0)
          .map(range -> range.getRange().split("-", 2)[0])
          .filter(code -> code.equals("zh") || code.equals("en"))
          .findFirst()
          .map(code -> code.equals("zh") ? Language.ZH : Language.EN)
          .orElse(Language.EN);
    } catch (IllegalArgumentException | IndexOutOfBoundsException malformed) {
      return Language.EN;
    }
  }

  String refusal(Refusal refusal) {
    return page("Belfry", paragraph(say(refusal.english, refusal.chinese)));
  }

  /** A long list comes after the form, so that on a phone it does not hide the button. */
  String form(List<Incident> open) {
    long hours = AckService.DEFAULT_LENGTH.toHours();
    String title =
        say(open.size() == 1 ? "Acknowledge {} alert" : "Acknowledge {} alerts", "认领 {} 条告警");
    String form =
        """
        <form method="post">
        <label>%s<input name="by" maxlength="%d" autocomplete="name"></label>
        <label>%s<input name="note" maxlength="%d" autocomplete="off"></label>
        <button name="action" value="acknowledge">%s</button>
        </form>
        """
            .formatted(
                say("Your name (optional)", "你的名字（可不填）"),
                OperatorInput.MAX_BY_LENGTH,
                say("Note (optional)", "备注（可不填）"),
                OperatorInput.MAX_NOTE_LENGTH,
                say("Acknowledge", "认领"));
    String effect =
        paragraph(
            fill(
                say("This stops escalation and reminders for {} hours.", "认领后 {} 小时内不再升级或提醒。"),
                hours));
    return page(
        fill(title, open.size()),
        open.size() <= FEW ? list(open) + effect + form : effect + form + list(open));
  }

  String done(AckService.Acknowledged outcome, List<Incident> open) {
    if (!outcome.done()) {
      return page(
          say("Stored", "已保存"),
          paragraph(
                  say(
                      "No monitor has answered yet. The next one to lead will acknowledge these.",
                      "监控节点尚未响应，下一个主监控节点会完成认领。"))
              + list(open));
    }
    return page(
        say("Acknowledged", "已认领"),
        paragraph(
                fill(
                    say("No escalation or reminder until {}.", "{} 之前不再升级或提醒。"),
                    time(outcome.until())))
            + list(open));
  }

  private String list(List<Incident> open) {
    String items = open.stream().limit(MAX_LISTED).map(this::item).collect(Collectors.joining());
    int more = open.size() - MAX_LISTED;
    return "<ul>"
        + items
        + "</ul>"
        + (more > 0 ? paragraph(fill(say("... and {} more", "……另有 {} 条"), more)) : "");
  }

  private String item(Incident incident) {
    List<String> details = new ArrayList<>();
    details.add(fill(say("Since {}", "始于 {}"), time(incident.alert().since())));
    AckView ack = AckView.of(incident);
    if (ack != null) {
      String who =
          ack.by() == null
              ? say("Acknowledged", "已认领")
              : fill(say("Acknowledged by {}", "已由 {} 认领"), ack.by());
      details.add(ack.note() == null ? who : who + say(": ", "：") + ack.note());
    }
    return "<li>"
        + escape(Wording.summary(incident.alertWithSize(null), language))
        + details.stream()
            .map(detail -> "<small>" + escape(detail) + "</small>")
            .collect(Collectors.joining())
        + "</li>";
  }

  private String page(String title, String html) {
    return """
        <!doctype html>
        <html lang="%s">
        <meta charset="utf-8">
        <meta name="viewport" content="width=device-width,initial-scale=1">
        <title>%s</title>
        <style>%s</style>
        <main><h1>%s</h1>
        %s</main>
        </html>
        """
        .formatted(say("en", "zh-CN"), title, STYLE, title, html);
  }

  private String time(Instant time) {
    return TIME.format(time.atZone(zone));
  }

  private String say(String english, String chinese) {
    return language == Language.ZH ? chinese : english;
  }

  private static String fill(String phrase, Object value) {
    return phrase.replace("{}", value.toString());
  }

  private static String paragraph(String text) {
    return "<p>" + escape(text) + "</p>";
  }

  /** Enough between tags. No text of a user's goes into an attribute. */
  private static String escape(String text) {
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;");
  }
}
