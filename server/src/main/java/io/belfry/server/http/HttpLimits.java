package io.belfry.server.http;

import java.time.Duration;

/**
 * What the HTTP listener takes from its callers.
 *
 * @param bodyBytes the largest request body
 * @param heldBytes all bodies that are arriving or not yet answered, together; and as much again
 *     for pipelined requests and unsent replies
 * @param requestTime how long a request's body may take to arrive
 */
public record HttpLimits(int bodyBytes, long heldBytes, Duration requestTime, int connections) {}
