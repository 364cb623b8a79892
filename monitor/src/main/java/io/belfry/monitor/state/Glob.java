package io.belfry.monitor.state;

/** Names in which {@code *} stands for any text. */
public final class Glob {
  private Glob() {}

  /** Not a regular expression, which could take very long on a name that a worker chose. */
  public static boolean matches(String pattern, String name) {
    int star = pattern.indexOf('*');
    if (star < 0) {
      return pattern.equals(name);
    }
    if (!name.regionMatches(0, pattern, 0, star)) {
      return false;
    }
    int used = star;
    for (int next; (next = pattern.indexOf('*', star + 1)) >= 0; star = next) {
      String part = pattern.substring(star + 1, next);
      int found = name.indexOf(part, used);
      if (found < 0) {
        return false;
      }
      used = found + part.length();
    }
    return name.substring(used).endsWith(pattern.substring(star + 1));
  }
}
