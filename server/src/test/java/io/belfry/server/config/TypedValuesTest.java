package io.belfry.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TypedValuesTest {
  @TempDir Path folder;

  private TypedValues read(String text) throws IOException {
    return ConfigFile.load(Files.writeString(folder.resolve("belfry.yaml"), text)).typedValues();
  }

  @Test
  void anotherWayToWriteTheSameIsNoChange() throws IOException {
    TypedValues before = read("bind: a\nzookeeper: {auth: x, port: 1}\n");
    TypedValues after =
        read("# Note\r\nZooKeeper:\r\n  port: '1'\r\n  Auth: [x]\r\nname:\r\nbind: a\r\n");

    assertThat(after.changedSince(before)).isEmpty();
  }

  @Test
  void namesWhatWasAddedRemovedOrChangedByAtMostTwoKeys() throws IOException {
    TypedValues before =
        read("{bind: a, inlets: [{key: a}], kafka: {properties: {p: 1}, topic: t}}");
    TypedValues after =
        read("{http: {port: 1}, inlets: [{key: b}], kafka: {properties: {p: 2}, topic: t}}");

    assertThat(after.changedSince(before))
        .containsExactly("bind", "http.port", "inlets", "kafka.properties");
  }
}
