package io.belfry.server.push.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.push.gateway.settings.GatewayLimits;
import io.belfry.push.gateway.settings.GatewaySettings;
import io.belfry.push.message.MessageLimits;
import io.belfry.server.config.ConfigFile;
import io.belfry.server.config.NodeConfig;
import io.belfry.server.config.Section;
import io.belfry.server.host.LocalNode;
import io.belfry.server.support.CheckReport;
import io.belfry.server.support.UserException;
import io.belfry.testkit.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GatewayConfigTest {
  private final String freePort = "gateway: {port: " + Ports.free() + "}\n";
  @TempDir Path folder;

  @Test
  void everyLimitCanBeSet() throws IOException {
    String yaml =
        freePort
            + """
                limits: {message: 1KB, json-depth: 2, recipients: 3, name: 4, fan-out: 5KB,
                  client-frame: 6KB, topics: 7, connections-per-user: 8, connections: 9, hello: 10s,
                  silence: 11s, queued: 12KB, queued-total: 13MB, replay-window: 14MB}
                """;

    assertThat(read(yaml).messageLimits()).isEqualTo(new MessageLimits(1 << 10, 2, 3, 4, 5 << 10));
    assertThat(open(yaml, Duration.ZERO).limits())
        .isEqualTo(
            new GatewayLimits(
                6 << 10,
                4,
                7,
                8,
                9,
                GatewayLimits.defaults(false).sockets(),
                Duration.ofSeconds(10),
                Duration.ofSeconds(11),
                12 << 10,
                13 << 20,
                14 << 20));
  }

  @ParameterizedTest
  @CsvSource({"60s, 120, 25", "60s, 8, 2", "12s, 120, 5"})
  void pingsComeOftenEnoughForTheWindowAndTheSilence(String silence, int replay, int ping)
      throws IOException {
    String yaml = freePort + "limits: {silence: " + silence + "}";
    assertThat(open(yaml, Duration.ofSeconds(replay)).ping()).hasSeconds(ping);
  }

  @Test
  void theUrlMayBeWrittenAsAWebSocketsAndEndInASlash() throws IOException {
    assertThat(read("gateway: {url: 'WSS://example.com/push/'}").gateway().url().orElseThrow())
        .hasToString("https://example.com/push");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tokens: {secret: hunter2}                          | tokens.secret   | 32 or more
          tokens: {jwks-url: "http://127.0.0.1", issuer: i}  | tokens.audience | other applications
          tokens: {topics: ["a*b"]}                          | tokens.topics   | may end in *
          gateway: {url: "https://example.com/v1/ws"}        | gateway.url     | before /v1/ws
          gateway: {url: "https://u:hunter2@example.com"}    | gateway.url     | user:password@
          tokens: {jwks-url: "http://127.0.0.1", issuer: i/realms/r, audience: account} | tokens.audience | Audience mapper
          gateway: {port: 9, tcp-port: 9}                    | gateway.tcp-port | another
          limits: {silence: 1s}                              | limits.silence  | 2s or more
          limits: {replay-window: 9000GB}                    | limits.replay-window | raise -Xmx
          """)
  void anErrorNamesItsKeyAndFix(String yaml, String key, String fix) {
    assertThatThrownBy(() -> read(yaml))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(key, fix)
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void checkTriesTheIdentityProviderWithoutShowingItsUrl() throws IOException {
    String url = "http://127.0.0.1:" + Ports.free() + "/keys?key=hunter2";
    CheckReport report = new CheckReport();

    Section root = load("tokens: {jwks-url: '" + url + "', issuer: i, audience: a}");
    TokenConfig.read(root).check(root.locations(), report);

    assertThat(report.findings()).singleElement().returns(false, CheckReport.Finding::ok);
    assertThat(report.findings().toString()).contains("tokens.jwks-url").doesNotContain("hunter2");
  }

  private GatewaySettings open(String yaml, Duration replay) throws IOException {
    Section root = load(yaml);
    var node = new LocalNode(NodeConfig.read(root), root.locations());
    return GatewayConfig.read(root, false).open(node, null, replay);
  }

  private PushConfig read(String yaml) throws IOException {
    return PushConfig.read(load(yaml), false);
  }

  private Section load(String yaml) throws IOException {
    return ConfigFile.load(Files.writeString(folder.resolve("belfry.yaml"), yaml));
  }
}
