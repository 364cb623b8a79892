package io.belfry.server.http;

/** The credential that a route asks for. */
public enum Access {
  /** None, or one that the route checks itself. The body may have only a few kilobytes. */
  ANYONE,
  /** The member key or the API key. */
  MEMBER,
  /**
   * The same, in the path's segment {@code :key}, or in the header if that segment is {@code -}.
   * The body may have any size, and only its end is kept.
   */
  PING,
  /** The publish key or the API key. */
  PUBLISHER,
  /** The read key or the API key. A JSON reply to the read key has no {@code output}. */
  READER,
  /** The API key. */
  OPERATOR
}
