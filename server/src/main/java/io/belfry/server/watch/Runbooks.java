package io.belfry.server.watch;

import io.belfry.http.Urls;
import io.belfry.server.config.Section;
import org.jspecify.annotations.Nullable;

/** Reads the {@code runbook} of a group or job. */
final class Runbooks {
  /** It is stored with each group and job, and shares a chat message with the alerts. */
  private static final int MAX_LENGTH = 1_000;

  private Runbooks() {}

  static @Nullable String read(Section entry) {
    return entry.optional("runbook", Runbooks::parse).orElse(null);
  }

  private static String parse(String text) {
    String url = Urls.parseWithoutCredentials(text, "every reader of a notice sees it").toString();
    if (url.length() > MAX_LENGTH) {
      throw new IllegalArgumentException(
          "must be at most %d characters, once it is percent-encoded.".formatted(MAX_LENGTH));
    }
    return url;
  }
}
