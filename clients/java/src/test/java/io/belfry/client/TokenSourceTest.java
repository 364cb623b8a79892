package io.belfry.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import org.junit.jupiter.api.Test;

class TokenSourceTest {
  private static final Instant NOW = Instant.ofEpochSecond(1000);

  private static String token(String claims) {
    return "h."
        + Base64.getUrlEncoder().withoutPadding().encodeToString(claims.getBytes(UTF_8))
        + ".s";
  }

  @Test
  void renewsWellBeforeExpiryButNeverInATightLoop() {
    assertThat(TokenSource.renewIn(token("{\"sub\":\"张三\",\"exp\":1100}"), NOW))
        .contains(Duration.ofSeconds(50));
    assertThat(TokenSource.renewIn(token("{\"exp\":1000.01}"), NOW))
        .contains(Duration.ofMillis(500));
  }

  @Test
  void aClockThatIsWrongEitherWayDoesNotDelayTheRenewal() {
    String token = token("{\"iat\":900,\"exp\":1100}");

    assertThat(TokenSource.renewIn(token, NOW)).contains(Duration.ofSeconds(50));
    assertThat(TokenSource.renewIn(token, NOW.minusSeconds(600))).contains(Duration.ofSeconds(100));
    assertThat(TokenSource.renewIn(token, NOW.plusSeconds(600))).contains(Duration.ofSeconds(100));
  }

  @Test
  void leavesItToTheGatewayWhenNoExpiryLiesAhead() {
    for (String token :
        List.of(token("{\"exp\":900}"), token("{}"), token("[]"), "a.!.c", "opaque")) {
      assertThat(TokenSource.renewIn(token, NOW)).isEmpty();
    }
  }

  @Test
  void aLineEndIsDroppedAndABadTokenIsNotQuoted() {
    assertThat(TokenSource.fixed("a.b.c\r\n").fetch()).isCompletedWithValue("a.b.c");
    assertThatThrownBy(() -> TokenSource.fixed("sec\nret"))
        .hasMessageContaining("token")
        .hasMessageNotContaining("sec");
  }
}
