package io.belfry.server.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class JsonBodyTest {
  private static Optional<Long> integer(String json) {
    return new JsonBody(("{\"n\":" + json + "}").getBytes(UTF_8)).integer("n", 0, 100_000_000);
  }

  @ParameterizedTest
  @ValueSource(strings = {"86400000", "86400000.0", "8.64e7", "\"86400000\""})
  void aWholeNumberMayBeWrittenInAnyWay(String json) {
    assertThat(integer(json)).contains(86_400_000L);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"1.5", "-1", "1e30", "1e999", "99999999999999999999", "\"\"", "true", "[1]", "{}"})
  void anythingElseIsRefusedWithTheRange(String json) {
    assertThatThrownBy(() -> integer(json))
        .isInstanceOf(ApiError.class)
        .hasMessageContaining("from 0 to 100000000");
  }
}
