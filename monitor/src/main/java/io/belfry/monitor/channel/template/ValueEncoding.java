package io.belfry.monitor.channel.template;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.belfry.monitor.notice.Text;
import java.net.URLEncoder;
import java.util.Locale;
import tools.jackson.databind.json.JsonMapper;

/** How a value is written where a template puts it. */
public enum ValueEncoding {
  JSON,
  FORM,
  TEXT,
  HEADER;

  /** Servers commonly take 8 KB of headers, and this many characters are 5 KB at worst. */
  private static final int HEADER_LIMIT = 1_000;

  /**
   * The encoding for a body of this {@code Content-Type}.
   *
   * @throws IllegalArgumentException if there is none
   */
  public static ValueEncoding forContentType(String contentType) {
    String[] parts = contentType.toLowerCase(Locale.ROOT).replaceAll("[ \"]", "").split(";", -1);
    for (String parameter : parts) {
      if (parameter.startsWith("charset=") && !parameter.matches("charset=utf-?8")) {
        throw new IllegalArgumentException("the body is always UTF-8. Remove the charset.");
      }
    }
    if (parts[0].matches("application/([\\w.-]+\\+)?json")) {
      return JSON;
    }
    return switch (parts[0]) {
      case "application/x-www-form-urlencoded" -> FORM;
      case "text/plain" -> TEXT;
      default ->
          throw new IllegalArgumentException(
              "must be application/json, application/x-www-form-urlencoded or text/plain, since Belfry can escape values only for those.");
    };
  }

  String encode(String value) {
    return switch (this) {
      case JSON -> {
        String quoted = JsonMapper.shared().writeValueAsString(value);
        yield quoted.substring(1, quoted.length() - 1);
      }
      case FORM -> URLEncoder.encode(value, UTF_8);
      case TEXT -> value;
      case HEADER -> Text.line(value, HEADER_LIMIT);
    };
  }
}
