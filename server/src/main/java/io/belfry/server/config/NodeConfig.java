package io.belfry.server.config;

import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Optional;

/** The settings that every role and command shares: who this process is, and how to reach it. */
public final class NodeConfig {
  private static final int SHORTEST_KEY = 16;

  private final Section root;
  private final DataDir dataDir;
  private final InetAddress bind;
  private final Optional<Tls> tls;
  private final int httpPort;
  private final Optional<String> name;
  private final Optional<URI> url;
  private final List<String> apiKeys;
  private final List<String> publishKeys;

  public NodeConfig(Section root) {
    this.root = root;
    dataDir = new DataDir(root);
    bind = bindAddress(root);
    tls = Tls.read(root);
    httpPort = root.section("http").port("port", 7070);
    url = root.section("http").publicUrl("url");
    name = root.optional("name", NodeConfig::checkName);
    apiKeys = root.list("api-key", NodeConfig::checkKey);
    publishKeys = root.list("publish-key", NodeConfig::checkKey);
    if (publishKeys.stream().anyMatch(apiKeys::contains)) {
      throw root.error("publish-key", "must differ from api-key, or it could do everything.");
    }
  }

  /** The section's {@code bind}: loopback unless it says otherwise. */
  public static InetAddress bindAddress(Section section) {
    String host = section.optionalText("bind").orElse("127.0.0.1");
    try {
      return InetAddress.getByName(host);
    } catch (UnknownHostException e) {
      throw section.error(
          "bind", "must be an address of this machine with no port, such as 127.0.0.1 or 0.0.0.0.");
    }
  }

  /** Fails with the key to change if the port cannot be listened on. */
  public static void requireFree(Section section, String key, InetAddress address, int port) {
    try (var socket = new ServerSocket()) {
      socket.bind(new InetSocketAddress(address, port));
    } catch (IOException e) {
      throw section.error(
          key,
          "cannot listen on %s (%s). Stop the program that has this port, or choose another port or bind address."
              .formatted(
                  NetUtil.toSocketAddressString(address.getHostAddress(), port), e.getMessage()));
    }
  }

  private static String checkName(String name) {
    if (name.length() > 100 || name.chars().anyMatch(c -> c == '/' || Character.isISOControl(c))) {
      throw new IllegalArgumentException("must be one line of at most 100 characters, with no /.");
    }
    return name;
  }

  private static String checkKey(String key) {
    if (key.length() < SHORTEST_KEY || !key.matches("[!-~]+")) {
      throw new IllegalArgumentException(
          "must be %d or more ASCII characters with no spaces. Make one with: openssl rand -hex 24"
              .formatted(SHORTEST_KEY));
    }
    return key;
  }

  /** The top level of the configuration, for naming a key when something fails after reading. */
  public Section root() {
    return root;
  }

  public String name() {
    return name.orElseGet(
        () -> localHost().map(InetAddress::getHostName).orElse("localhost") + ":" + httpPort);
  }

  public DataDir dataDir() {
    return dataDir;
  }

  public InetAddress bind() {
    return bind;
  }

  public Optional<Tls> tls() {
    return tls;
  }

  public int httpPort() {
    return httpPort;
  }

  /** The address at which others reach this process's listeners. */
  public String host() {
    InetAddress address =
        bind.isAnyLocalAddress() ? localHost().orElse(InetAddress.getLoopbackAddress()) : bind;
    return NetUtil.toAddressString(address);
  }

  /** {@code http(s)://host:port} for one of this process's listeners. */
  public URI urlAt(int port) {
    return URI.create(
        (tls.isPresent() ? "https://" : "http://") + NetUtil.toSocketAddressString(host(), port));
  }

  /** Where people reach the API and the console: {@code http.url}, or this process itself. */
  public URI url() {
    return url.orElseGet(() -> urlAt(httpPort));
  }

  /** Every accepted key; there are two while one replaces another. Commands use the first. */
  public List<String> apiKeys() {
    return apiKeys.isEmpty() ? List.of(dataDir.apiKey()) : apiKeys;
  }

  public boolean generatesApiKey() {
    return apiKeys.isEmpty();
  }

  public List<String> publishKeys() {
    return publishKeys;
  }

  private static Optional<InetAddress> localHost() {
    try {
      return Optional.of(InetAddress.getLocalHost());
    } catch (UnknownHostException e) {
      return Optional.empty();
    }
  }
}
