package io.belfry.push.gateway;

import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.log.MessageLog;
import io.belfry.push.token.Tokens;
import java.time.InstantSource;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * What all event loops of a gateway have in common. Each part is thread-safe.
 *
 * @param wallClock for the expiry of tokens, and to date cursors
 * @param ticker milliseconds that never jump, for deadlines
 * @param olderGateways whether a gateway runs that reads only version 1 of the cursor
 */
record Shared(
    GatewaySettings settings,
    MessageLog log,
    Tokens tokens,
    Windows windows,
    Census census,
    InstantSource wallClock,
    LongSupplier ticker,
    BooleanSupplier olderGateways) {

  boolean ready() {
    return !census.draining() && log.reachable();
  }
}
