package io.belfry.server.host;

import io.belfry.server.config.KeyLocations;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.ServerCertificate;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** A {@link NodeConfig} resolved on this machine: its address, name and data directory. */
public record LocalNode(NodeConfig config, KeyLocations locations, InetAddress bind) {
  /** Looks up the bind address, and opens nothing yet. */
  public LocalNode(NodeConfig config, KeyLocations locations) {
    this(config, locations, resolveBind(config.bind(), "bind", locations));
  }

  public DataDir dataDir() {
    return new DataDir(config.dataDir(), locations);
  }

  public String name() {
    Supplier<String> host = () -> localHost().map(InetAddress::getHostName).orElse("localhost");
    return config.name().orElseGet(() -> host.get() + ":" + config.httpPort());
  }

  /** {@code http(s)://host:port}, at which others reach one of this process's listeners. */
  public URI urlAt(int port) {
    InetAddress address =
        bind.isAnyLocalAddress() ? localHost().orElse(InetAddress.getLoopbackAddress()) : bind;
    String scheme = config.tls().isPresent() ? "https://" : "http://";
    return URI.create(
        scheme + NetUtil.toSocketAddressString(NetUtil.toAddressString(address), port));
  }

  /** Where people reach the API and the console: {@code http.url}, or this process itself. */
  public URI url() {
    return config.url().orElseGet(() -> urlAt(config.httpPort()));
  }

  /** Every accepted key; there are two while one replaces another. Commands use the first. */
  public List<String> apiKeys() {
    return generatesApiKey() ? List.of(dataDir().apiKey()) : config.apiKeys().value();
  }

  public boolean generatesApiKey() {
    return config.apiKeys().value().isEmpty();
  }

  /** Reads the certificate and its key. Empty without TLS. */
  public Optional<ServerCertificate> openTls() {
    return config.tls().map(tls -> ServerCertificate.read(tls, locations));
  }

  public static InetAddress resolveBind(String host, String keyPath, KeyLocations locations) {
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw locations.error(
          keyPath,
          "must be an address of this machine with no port, such as 127.0.0.1 or 0.0.0.0.");
    }
  }

  /** Fails with the key to change if the port cannot be listened on. */
  public void requireFreePort(String keyPath, InetAddress address, int port) {
    try (var socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(address, port));
    } catch (IOException e) {
      throw locations.error(
          keyPath,
          "cannot listen on %s (%s). Stop the program that has this port, or choose another port or bind address."
              .formatted(
                  NetUtil.toSocketAddressString(address.getHostAddress(), port), e.getMessage()));
    }
  }

  private static Optional<InetAddress> localHost() {
    try {
      return Optional.of(InetAddress.getLocalHost());
    } catch (UnknownHostException e) {
      return Optional.empty();
    }
  }
}
