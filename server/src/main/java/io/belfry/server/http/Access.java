package io.belfry.server.http;

/** The credential that a route asks for. */
public enum Access {
  /** None, or one that the route checks itself. The body may have only a few kilobytes. */
  ANYONE,
  /** The publish key or the API key. */
  PUBLISHER,
  /** The API key. */
  OPERATOR
}
