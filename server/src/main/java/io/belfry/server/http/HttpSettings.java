package io.belfry.server.http;

import io.netty.handler.ssl.SslContext;
import java.net.InetSocketAddress;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** All that the HTTP listener needs from the configuration. */
public record HttpSettings(
    InetSocketAddress address,
    @Nullable SslContext tls,
    List<String> apiKeys,
    List<String> publishKeys,
    HttpLimits limits) {
  /** Leaves out the keys. */
  @Override
  public String toString() {
    return "HTTP on " + address;
  }
}
