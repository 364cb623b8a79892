package io.belfry.push.token;

import java.util.List;

/**
 * The claims of a valid token.
 *
 * @param topics names, or prefixes followed by {@code *}; includes those granted to every token
 */
public record Claims(String user, long expiresAtMillis, List<String> topics) {
  public boolean grants(String topic) {
    for (String grant : topics) {
      if (grant.endsWith("*")
          ? topic.regionMatches(0, grant, 0, grant.length() - 1)
          : topic.equals(grant)) {
        return true;
      }
    }
    return false;
  }
}
