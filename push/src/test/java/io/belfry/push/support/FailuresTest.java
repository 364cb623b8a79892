package io.belfry.push.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.belfry.push.redis.Redis;
import io.belfry.push.redis.RedisSettings;
import io.belfry.testkit.RedisServer;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailuresTest {
  @Test
  void aPasswordThatRedisRepeatsIsLeftOut(@TempDir Path folder) {
    try (var server = new RedisServer(folder, "--rename-command", "AUTH", "");
        var redis =
            new Redis(new RedisSettings(server.url().replace("//", "//:hunter2@"), null, null))) {
      Throwable failure =
          catchThrowable(() -> redis.connection().call(commands -> commands.ping()));

      assertThat(failure).hasStackTraceContaining("hunter2");
      assertThat(Failures.describe(failure)).contains("unknown command").doesNotContain("hunter2");
    }
  }
}
