package io.belfry.server.push;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.message.MessageLimits;
import io.belfry.push.token.Tokens;
import io.belfry.server.config.Checks;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Section;
import io.belfry.server.config.Tls;
import io.belfry.server.config.Value;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.SSLException;

/** The sections {@code gateway} and {@code tokens}, and the limits of push. */
public final class GatewayConfig {
  private static final Duration USUAL_PING = Duration.ofSeconds(25);

  private final NodeConfig node;
  private final Section section;
  private final int port;
  private final Optional<Integer> tcpPort;
  private final Optional<URI> url;
  private final Duration drain;
  private final Duration ping;
  private final TokenConfig tokens;
  private final MessageLimits messageLimits;
  private final GatewayLimits clientLimits;

  private GatewayConfig(NodeConfig node) {
    this.node = node;
    section = node.root().section("gateway");
    port = section.port("port", 7071);
    tcpPort = section.optional("tcp-port", text -> Value.integer(text, 1, 65_535));
    url = section.optional("url", GatewayConfig::baseUrl);
    drain = section.duration("drain", Duration.ofSeconds(20));
    tokens = new TokenConfig(node);
    Section limits = node.root().section("limits");
    messageLimits = LimitsConfig.messages(limits);
    clientLimits = LimitsConfig.clients(limits, node.tls().isPresent());
    ping = shorter(USUAL_PING, clientLimits.silence().multipliedBy(5).dividedBy(12));
    if (clientLimits.silence().toSeconds() < 2) {
      throw limits.error("silence", "must be 2s or more, to leave time for a ping and its pong.");
    }
    if (tcpPort.filter(tcp -> tcp == port).isPresent()) {
      throw section.error("tcp-port", "is the same as gateway.port. Choose another.");
    }
  }

  public static GatewayConfig read(NodeConfig node) {
    return new GatewayConfig(node);
  }

  private static URI baseUrl(String text) {
    URI url = Value.publicUrl(text.replaceFirst("(?i)^ws", "http").replaceFirst("/+$", ""));
    if (url.getRawQuery() != null || url.getPath().matches(".*/v1/(ws|events)")) {
      throw new IllegalArgumentException(
          "must end before /v1/ws and have no query, as https://example.com/push does.");
    }
    return url;
  }

  public int port() {
    return port;
  }

  public Optional<Integer> tcpPort() {
    return tcpPort;
  }

  /** What clients are told: {@code http} or {@code https}, with no slash at its end. */
  public URI url() {
    return url.orElseGet(() -> node.urlAt(port));
  }

  public Duration drain() {
    return drain;
  }

  public MessageLimits messageLimits() {
    return messageLimits;
  }

  /** Whether tokens depend on a secret in this process's data directory, which no other has. */
  public boolean generatesSecret() {
    return tokens.generatesSecret();
  }

  /** May write the data directory. */
  public Tokens openTokens() {
    return tokens.open();
  }

  /** Checks that the ports are free and loads the certificate, just before the gateway starts. */
  public GatewaySettings settings(Duration replay) {
    NodeConfig.requireFree(section, "port", node.bind(), port);
    tcpPort.ifPresent(tcp -> NodeConfig.requireFree(section, "tcp-port", node.bind(), tcp));
    return new GatewaySettings(
        node.name(),
        node.bind(),
        port,
        tcpPort.orElse(null),
        node.tls().map(this::load).orElse(null),
        // Pings keep a quiet client's cursor fresh, so several must fit in the replay window.
        shorter(ping, replay.dividedBy(4)),
        replay,
        clientLimits);
  }

  public void check(Checks checks) {
    tokens.check(checks);
  }

  private SslContext load(Tls tls) {
    try {
      return SslContextBuilder.forServer(tls.certificate().toFile(), tls.key().toFile()).build();
    } catch (SSLException e) {
      throw node.root().error("tls", "cannot be loaded: " + e.getMessage());
    }
  }

  private static Duration shorter(Duration one, Duration other) {
    return Collections.min(List.of(one, other));
  }
}
