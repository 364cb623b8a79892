package io.belfry.monitor.notice;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Puts into Chinese the details that Belfry itself words. They are stored in English, and come from
 * other processes, releases and client libraries, so they are recognised by their text. Any other
 * text is left as it is.
 */
final class Details {
  /** In both, {@code {}} stands for a value and {@code {*}} for a further detail. */
  record Translation(String english, Pattern pattern, String chinese) {}

  private static final Pattern GAP = Pattern.compile("\\{(\\*?)}");

  /** Enough for Belfry's own details. It bounds the work on a text that a worker chose. */
  private static final int MAX_DEPTH = 3;

  static final List<Translation> ALL = load();

  private Details() {}

  static String in(Language language, String detail) {
    return language == Language.ZH ? translate(detail, MAX_DEPTH) : detail;
  }

  private static String translate(String detail, int depth) {
    for (Translation translation : depth == 0 ? List.<Translation>of() : ALL) {
      Matcher values = translation.pattern().matcher(detail);
      if (values.matches()) {
        var chinese = new StringBuilder();
        Matcher gap = GAP.matcher(translation.chinese());
        for (int i = 1; gap.find(); i++) {
          String value =
              gap.group(1).isEmpty() ? values.group(i) : translate(values.group(i), depth - 1);
          gap.appendReplacement(chinese, Matcher.quoteReplacement(value));
        }
        return gap.appendTail(chinese).toString();
      }
    }
    return detail;
  }

  private static List<Translation> load() {
    try (InputStream in = requireNonNull(Details.class.getResourceAsStream("details-zh.txt"))) {
      return new String(in.readAllBytes(), UTF_8)
          .lines()
          .filter(line -> !line.isBlank() && !line.startsWith("#"))
          .map(line -> line.split(" => ", 2))
          .map(pair -> new Translation(pair[0], pattern(pair[0]), pair[1]))
          .toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Pattern pattern(String english) {
    return Pattern.compile(
        Arrays.stream(GAP.split(english, -1))
            .map(Pattern::quote)
            .collect(Collectors.joining("(.+?)")));
  }
}
