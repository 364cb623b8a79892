package io.belfry.server.node;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.server.config.ConfigFile;
import io.belfry.server.config.Role;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlCredentialsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          channels: {c: {type: webhook, url: URL, token: t}}      | channels.c.url
          channels: {c: {type: alertmanager, url: URL, token: t}} | channels.c.url
          channels: {c: {type: twilio, endpoint: URL}}            | channels.c.endpoint
          channels: {c: {type: aliyun-sms, endpoint: URL}}        | channels.c.endpoint
          http: {url: URL}                                        | http.url
          """)
  void aLoginThatWouldBeDroppedOrShownIsRefused(String yaml, String key, @TempDir Path folder)
      throws IOException {
    Path file = folder.resolve("belfry.yaml");
    Files.writeString(file, yaml.replace("URL", "'http://u:hush@127.0.0.1'"));

    assertThatThrownBy(
            () -> ServerConfig.read(ConfigFile.load(file), EnumSet.allOf(Role.class), List.of()))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(key + ": must not hold user:password@")
        .hasMessageNotContaining("hush");
  }
}
