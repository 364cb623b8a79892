package io.belfry.push.registry;

import java.net.URI;
import org.jspecify.annotations.Nullable;

/**
 * What a gateway registers about itself.
 *
 * @param instance differs for each process, so that a restart can be detected
 * @param release the version of Belfry that it runs
 * @param ws the address for WebSocket clients; likewise {@code sse} and {@code tcp}
 * @param probe its own address, with no proxy between
 */
public record GatewayRecord(
    String name,
    String instance,
    String release,
    String ws,
    String sse,
    @Nullable String tcp,
    URI probe) {}
