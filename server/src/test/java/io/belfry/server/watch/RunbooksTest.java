package io.belfry.server.watch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.server.config.ConfigFile;
import io.belfry.server.support.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RunbooksTest {
  @TempDir Path folder;

  @Test
  void aLinkIsKeptInTheFormThatEveryChatLinksWhole() throws IOException {
    assertThat(read("HTTPS://wiki.example.com/爬虫?a=1#down"))
        .isEqualTo("https://wiki.example.com/%E7%88%AC%E8%99%AB?a=1#down");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"javascript:alert(1)", "wiki.example.com/a", "https://u:hush@wiki.example.com/"})
  void anythingElseIsRefused(String link) {
    assertThatThrownBy(() -> read(link))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("runbook: must")
        .hasMessageNotContaining("hush");
  }

  private String read(String link) throws IOException {
    return Runbooks.read(
        ConfigFile.load(Files.writeString(folder.resolve("belfry.yaml"), "runbook: " + link)));
  }
}
