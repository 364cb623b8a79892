package io.belfry.push.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StoredFormatTest {
  record Sample(String name, int added) {}

  private static final StoredFormat<Sample> FORMAT =
      new StoredFormat<>(Sample.class, 1, Map.of("added", 7));

  @Test
  void aReaderIgnoresUnknownFieldsAndARewriteKeepsThem() {
    byte[] stored = json("{'version':1,'name':'a','unknown':{'x':[1]}}");

    assertThat(FORMAT.read(stored)).contains(new Sample("a", 7));
    assertThat(FORMAT.rewrite(stored, new Sample("b", 8)))
        .isEqualTo(json("{'version':1,'name':'b','unknown':{'x':[1]},'added':8}"));
  }

  @Test
  void aLaterVersionIsNotRead() {
    byte[] stored = json("{'version':2,'name':'a','added':1}");

    assertThat(FORMAT.read(stored)).isEmpty();
    assertThat(FORMAT.isLater(stored)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "{", "[]", "null", "{'version':1}", "{'version':{},'name':'a'}"})
  void aDamagedRecordIsNeitherReadNorLater(String damaged) {
    assertThat(FORMAT.read(json(damaged))).isEmpty();
    assertThat(FORMAT.isLater(json(damaged))).isFalse();
  }

  private static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }
}
