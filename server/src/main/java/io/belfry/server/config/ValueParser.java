package io.belfry.server.config;

import io.belfry.http.Urls;
import java.net.URI;
import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Parses the text of one value. Bad text gives an {@link IllegalArgumentException} that says what
 * is expected and never repeats the value, which may be a secret.
 */
public final class ValueParser {
  private static final Pattern VARIABLE = Pattern.compile("\\$(\\$?)\\{([^}]*)}");

  private ValueParser() {}

  static String expand(String typed, Map<String, String> environment) {
    return VARIABLE
        .matcher(typed)
        .replaceAll(
            found -> {
              boolean escaped = !found.group(1).isEmpty();
              return Matcher.quoteReplacement(
                  escaped ? found.group().substring(1) : variable(found.group(2), environment));
            });
  }

  private static String variable(String name, Map<String, String> environment) {
    if (!name.matches("[A-Za-z_]\\w*")) {
      throw new IllegalArgumentException(
          "${...} must hold only the name of an environment variable. Write $${ for a plain ${.");
    }
    // An environment file saved with CRLF leaves a carriage return on each value.
    String value = environment.getOrDefault(name, "").strip();
    if (value.isEmpty()) {
      throw new IllegalArgumentException(
          "the environment variable " + name + " is not set. Export it, or write the value here.");
    }
    return value;
  }

  public static int integer(String text, int min, int max) {
    if (text.matches("-?\\d{1,18}")) {
      long number = Long.parseLong(text);
      if (number >= min && number <= max) {
        return (int) number;
      }
    }
    throw new IllegalArgumentException(
        "must be a whole number from " + min + " to " + max + ", in digits only.");
  }

  /** A parser that accepts only text which matches the pattern. */
  public static Function<String, String> matching(String pattern, String expected) {
    return text -> {
      if (!text.matches(pattern)) {
        throw new IllegalArgumentException(expected);
      }
      return text;
    };
  }

  static boolean flag(String text) {
    return switch (text.toLowerCase(Locale.ROOT)) {
      case "true", "yes", "on" -> true;
      case "false", "no", "off" -> false;
      default -> throw new IllegalArgumentException("must be true or false.");
    };
  }

  /** The constant LEAST_CONNECTIONS is written min-connections, in any letter case. */
  public static <E extends Enum<E>> E choice(String text, Class<E> type) {
    E[] choices = type.getEnumConstants();
    for (E choice : choices) {
      if (spelling(choice).equalsIgnoreCase(text.strip().replace('_', '-'))) {
        return choice;
      }
    }
    throw new IllegalArgumentException(
        Arrays.stream(choices)
            .map(ValueParser::spelling)
            .collect(Collectors.joining(", ", "must be one of: ", ".")));
  }

  public static String spelling(Enum<?> choice) {
    return choice.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /** A URL that goes into notices, into ZooKeeper or to clients, so it must hold no password. */
  public static URI publicUrl(String text) {
    return Urls.parseWithoutCredentials(text, "this address is shown to others");
  }
}
