package io.belfry.push.presence;

import io.belfry.push.registry.GatewayRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Finds where a user is connected, with a short delay. Delivery never depends on it. Each gateway
 * process has an entry of its own, so one that dies cannot damage another's.
 */
public interface Presence {
  /** Those of the given gateways on which the user has a connection. It does not block. */
  CompletableFuture<List<GatewayRecord>> find(String user, List<GatewayRecord> live);
}
