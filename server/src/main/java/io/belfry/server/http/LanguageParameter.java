package io.belfry.server.http;

import io.belfry.monitor.notice.Language;
import java.util.Locale;
import java.util.Optional;

/** The query parameter with which a caller chooses the language of summaries. */
public final class LanguageParameter {
  private LanguageParameter() {}

  /** Takes a tag with a region too, such as {@code zh-CN}. */
  public static Optional<Language> of(Call call) {
    return call.queryParam("language")
        .filter(tag -> !tag.isBlank())
        .map(
            tag ->
                switch (tag.strip().toLowerCase(Locale.ROOT).split("[-_]", 2)[0]) {
                  case "en" -> Language.EN;
                  case "zh" -> Language.ZH;
                  default -> throw new ApiError(400, "\"language\" must be en or zh.");
                });
  }
}
