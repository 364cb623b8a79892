package io.belfry.push.presence;

import io.belfry.push.registry.GatewayRecord;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * Presence for a single process, whose one gateway knows its users already.
 *
 * @param users a live view
 */
public record MemoryPresence(GatewayRecord gateway, Set<String> users) implements Presence {

  @Override
  public CompletableFuture<List<GatewayRecord>> find(String user, List<GatewayRecord> live) {
    return CompletableFuture.completedFuture(
        users.contains(user) ? live.stream().filter(gateway::equals).toList() : List.of());
  }
}
