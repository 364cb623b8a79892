package io.belfry.server.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class SignInCodesTest {
  private long nanos;
  private final SignInCodes codes =
      new SignInCodes(
          new Ticker() {
            @Override
            public long read() {
              return nanos;
            }
          });

  @Test
  void aCodeWorksOnce() {
    String code = codes.issue("key");
    assertThat(codes.redeem("")).isEmpty();
    assertThat(codes.redeem(code)).contains("key");
    assertThat(codes.redeem(code)).isEmpty();
  }

  @Test
  void aCodeExpires() {
    String prompt = codes.issue("key");
    String late = codes.issue("key");
    nanos += SignInCodes.LIFETIME.toNanos() - 1;
    assertThat(codes.redeem(prompt)).contains("key");
    nanos++;
    assertThat(codes.redeem(late)).isEmpty();
  }

  @Test
  void theOldestUnusedCodeMakesRoom() {
    List<String> issued =
        Stream.generate(() -> codes.issue("key")).limit(SignInCodes.MAX_UNUSED + 1).toList();
    assertThat(codes.redeem(issued.get(0))).isEmpty();
    assertThat(codes.redeem(issued.get(1))).contains("key");
  }
}
