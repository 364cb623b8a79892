package io.belfry.server.config;

import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.belfry.server.support.UserException;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SectionTest {
  @TempDir Path folder;

  private Section read(byte[] bytes) throws IOException {
    Path file = Files.write(folder.resolve("belfry.yaml"), bytes);
    return new ConfigFile(file, Map.of("PASSWORD", "a: $1 #b\r", "HOME", "/home/me")).root();
  }

  private Section read(String yaml) throws IOException {
    return read(yaml.getBytes(UTF_8));
  }

  @Test
  void readsWhatWindowsEditorsSave() throws IOException {
    String yaml = "Name: 爬虫\r\nhttp:\r\n  PORT: \"80\"\r\n";
    for (byte[] saved :
        List.of(yaml.getBytes(UTF_8), ("\uFEFF" + yaml).getBytes(UTF_8), yaml.getBytes(UTF_16))) {
      Section root = read(saved);
      assertThat(root.text("name")).isEqualTo("爬虫");
      assertThat(root.section("http").port("port", 1)).isEqualTo(80);
      root.refuseUnknownKeys();
    }
  }

  @Test
  void namesAnotherEncodingAsTheCause() {
    assertThatThrownBy(() -> read("name: 爬虫".getBytes(Charset.forName("GBK"))))
        .hasMessageContaining("Save it as UTF-8");
  }

  @Test
  void anEmptyFileIsNotTakenForTheDefaults() {
    assertThatThrownBy(() -> read("")).hasMessageContaining("has no settings");
  }

  @Test
  void keepsNumbersAsTypedWhereTextIsMeant() throws IOException {
    assertThat(read("to: [007, +8613800000000, 1.10, 1e3, 0x1F, no]").texts("to"))
        .containsExactly("007", "+8613800000000", "1.10", "1e3", "0x1F", "no");
  }

  @Test
  void expandsVariablesAfterParsingSoThatTheirTextStaysText() throws IOException {
    Section root = read("a: u:${PASSWORD}\nb: $${PASSWORD}\nc: ${ABSENT}");
    assertThat(root.text("a")).isEqualTo("u:a: $1 #b");
    assertThat(root.text("b")).isEqualTo("${PASSWORD}");
    assertThatThrownBy(() -> root.text("c"))
        .hasMessageContaining("belfry.yaml:3: c: the environment variable ABSENT is not set");
  }

  @Test
  void suggestsTheKeyThatWasMeant() throws IOException {
    Section root = read("watch:\n  - group: a\n    minimun: 3\n");
    Section group = root.sections("watch").get(0);
    group.text("group");
    assertThatThrownBy(() -> group.required("minimum", text -> text))
        .hasMessageContaining("\"minimun\"");
    assertThatThrownBy(root::refuseUnknownKeys)
        .hasMessageEndingWith(
            "belfry.yaml:3: watch[0].minimun: unknown key. Did you mean \"minimum\"?");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "mail: {password: a,hunter2}",
        "mail:\n  password:hunter2",
        "mail:\n  password: \"hunter2",
        "mail:\n  password: *hunter2",
        "mail:\n  password: [hunter2]",
        "mail:\n\tpassword: hunter2",
        "mail:\n  password: ${hunter2!}",
        "mail:\n  password: a\n  Password: hunter2",
        "mail：hunter2",
      })
  void anErrorNamesItsLineButNeverAValue(String yaml) {
    assertThatThrownBy(
            () -> {
              Section root = read(yaml);
              root.section("mail").text("password");
              root.refuseUnknownKeys();
            })
        .isInstanceOf(UserException.class)
        .hasMessageMatching(".*belfry\\.yaml:\\d+: .*")
        .hasMessageNotContaining("hunter2");
  }

  @Test
  void findsPathsFromTheFileAndTheHomeFolder() throws IOException {
    Section root = read("a: certs/证书.pem\nb: ~/data");
    assertThat(root.path("a")).contains(folder.resolve("certs/证书.pem"));
    assertThat(root.path("b")).contains(Path.of("/home/me/data"));
  }

  @ParameterizedTest
  @CsvSource({"500ms,PT0.5S", "6S,PT6S", "1.5h,PT90M", "1h 30m,PT90M", "5 min,PT5M", "0,PT0S"})
  void readsDurations(String typed, Duration meant) {
    assertThat(Units.duration(typed)).isEqualTo(meant);
  }

  @ParameterizedTest
  @ValueSource(strings = {"30", "-5s", "1,5s", "s", "1h30", "999999999999d", ""})
  void refusesADurationThatWouldNeedAGuess(String typed) {
    assertThatThrownBy(() -> Units.duration(typed)).hasMessageContaining("such as 500ms");
  }

  @Test
  void readsSizes() {
    assertThat(Units.bytes("256 kb")).isEqualTo(256 << 10);
    assertThat(Units.bytes("512")).isEqualTo(512);
    assertThatThrownBy(() -> Units.bytes("1 000KB")).hasMessageContaining("a size");
  }
}
