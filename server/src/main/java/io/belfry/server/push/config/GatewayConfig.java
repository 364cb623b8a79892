package io.belfry.server.push.config;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.server.config.Section;
import io.belfry.server.config.ValueParser;
import io.belfry.server.host.LocalNode;
import io.netty.handler.ssl.SslContext;
import java.net.URI;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The {@code gateway} section, and the limits on its clients.
 *
 * @param url what clients are given: {@code http} or {@code https}, with no slash at its end
 * @param directUrl where dispatchers reach this gateway, if that is not its bind address
 */
public record GatewayConfig(
    int port,
    Optional<Integer> tcpPort,
    Optional<URI> url,
    Optional<URI> directUrl,
    Duration drain,
    GatewayLimits limits) {
  private static final Duration LONGEST_PING = Duration.ofSeconds(25);

  static GatewayConfig read(Section root, boolean tls) {
    Section section = root.section("gateway");
    int port = section.port("port", 7071);
    Optional<Integer> tcpPort =
        section.optional("tcp-port", text -> ValueParser.integer(text, 1, 65_535));
    if (tcpPort.equals(Optional.of(port))) {
      throw section.error("tcp-port", "is the same as gateway.port. Choose another.");
    }
    return new GatewayConfig(
        port,
        tcpPort,
        section.optional("url", GatewayConfig::baseUrl),
        section.optional("direct-url", ValueParser::publicUrl),
        section.duration("drain", Duration.ofSeconds(20)),
        LimitsConfig.clients(root.section("limits"), tls));
  }

  private static URI baseUrl(String text) {
    URI url = ValueParser.publicUrl(text.replaceFirst("(?i)^ws", "http").replaceFirst("/+$", ""));
    if (url.getRawQuery() != null || url.getPath().matches(".*/v1/(ws|events)")) {
      throw new IllegalArgumentException(
          "must end before /v1/ws and have no query, as https://example.com/push does.");
    }
    return url;
  }

  /** Checks that the ports are free, just before the gateway starts. */
  public GatewaySettings open(LocalNode node, @Nullable Supplier<SslContext> tls, Duration replay) {
    node.requireFreePort("gateway.port", node.bind(), port);
    tcpPort.ifPresent(tcp -> node.requireFreePort("gateway.tcp-port", node.bind(), tcp));
    // Pings keep a quiet client's cursor fresh, so several must fit in the replay window.
    Duration ping =
        Collections.min(
            List.of(
                LONGEST_PING, limits.silence().multipliedBy(5).dividedBy(12), replay.dividedBy(4)));
    return new GatewaySettings(
        node.name(), node.bind(), port, tcpPort.orElse(null), tls, ping, replay, limits);
  }
}
