package io.belfry.server.http;

import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** All that the HTTP listener needs from the configuration. */
public record HttpSettings(
    InetSocketAddress address,
    @Nullable Supplier<SslContext> tls,
    Credentials credentials,
    HttpLimits limits) {}
