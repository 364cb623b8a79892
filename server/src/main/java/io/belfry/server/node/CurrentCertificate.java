package io.belfry.server.node;

import io.belfry.server.config.ServerCertificate;
import io.netty.handler.ssl.SslContext;
import java.util.function.Supplier;

/** The certificate that every port shows to its next connection. Thread-safe. */
final class CurrentCertificate implements Supplier<SslContext> {
  private volatile ServerCertificate current;

  CurrentCertificate(ServerCertificate first) {
    current = first;
  }

  @Override
  public SslContext get() {
    return current.context();
  }

  boolean isSameAs(ServerCertificate other) {
    return current.chain().equals(other.chain());
  }

  void replace(ServerCertificate next) {
    current = next;
  }
}
