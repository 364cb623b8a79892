package io.belfry.push.gateway.settings;

import io.netty.handler.ssl.SslContext;
import java.net.InetAddress;
import java.time.Duration;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Where a gateway listens and how it treats its clients.
 *
 * @param port for WebSocket, SSE and the probe
 * @param tls asked for each new connection, since the certificate may be replaced
 * @param replay how long messages are kept for clients that resume
 */
public record GatewaySettings(
    String name,
    InetAddress bind,
    int port,
    @Nullable Integer tcpPort,
    @Nullable Supplier<SslContext> tls,
    Duration ping,
    Duration replay,
    GatewayLimits limits) {}
