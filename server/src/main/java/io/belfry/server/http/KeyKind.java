package io.belfry.server.http;

/** Which of the configuration's keys a caller has. */
public enum KeyKind {
  API,
  PUBLISH,
  MEMBER,
  READ;

  boolean opens(Access access) {
    return switch (this) {
      case API -> true;
      case PUBLISH -> access == Access.PUBLISHER;
      case MEMBER -> access == Access.MEMBER || access == Access.PING;
      case READ -> access == Access.READER;
    };
  }
}
