package io.belfry.monitor.observe;

import io.belfry.member.format.PathNames;
import io.belfry.monitor.state.HashedKeys;
import java.util.regex.Pattern;

/** Makes another program's node name fit to show. Dubbo's, for one, is a URL with a token in it. */
final class ForeignNames {
  private static final int LONGEST = 256;

  /** The characters that mark off credentials and queries, however often they were encoded. */
  private static final Pattern DELIMITER = Pattern.compile("(?i)%(?:25)*+(3A|2F|40|3F|3D|23|3B)");

  /** To the last {@code @} before the query; then again, in case the password holds a {@code ?}. */
  private static final Pattern CREDENTIALS = Pattern.compile("(?s)^(?:[^?]*@)?(?:[^=]*@)?");

  /**
   * {@code user:password@}, but neither {@code pid@host} nor ElasticJob's {@code address@-@pid}.
   */
  private static final Pattern BARE_CREDENTIALS = Pattern.compile("(?s)[^@?:]*:[^@]*@(?!-@).*");

  private ForeignNames() {}

  /** A URL becomes its host and port. Any other name loses its credentials and query. */
  static String displayName(String raw) {
    String name =
        DELIMITER
            .matcher(raw)
            .replaceAll(found -> Character.toString(Integer.parseInt(found.group(1), 16)));
    int scheme = name.indexOf("://");
    int query = name.indexOf('?');
    if (scheme >= 0 && (query < 0 || scheme < query)) {
      name = withoutCredentials(name.substring(scheme + 3)).replaceFirst("(?s)[/?#;].*", "");
    } else if (BARE_CREDENTIALS.matcher(name).matches()) {
      name = withoutCredentials(name);
    }
    name = PathNames.decode(name.replaceFirst("(?s)\\?.*", ""));
    return name.isBlank() ? HashedKeys.of(raw) : clip(name);
  }

  static String clip(String name) {
    return name.codePointCount(0, name.length()) <= LONGEST
        ? name
        : name.substring(0, name.offsetByCodePoints(0, LONGEST));
  }

  private static String withoutCredentials(String address) {
    return CREDENTIALS.matcher(address).replaceFirst("");
  }
}
