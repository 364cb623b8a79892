package io.belfry.server.push;

import io.belfry.member.Member;
import io.belfry.push.support.RetryLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** Reports a lasting failure as a problem of this process's member. Its loop owns the counts. */
final class ProblemReporter implements AutoCloseable {
  private record Condition(long pollsUntilAlert, Supplier<Optional<String>> failure) {}

  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final Member member;
  private final Duration alertAfter;
  private final Map<String, Condition> conditions = new LinkedHashMap<>();
  private final RetryLoop loop = new RetryLoop("problem-reporter", INTERVAL, this::poll);

  /** Polls are counted, not timed, so that a pause of this process does not count as an outage. */
  private final Map<String, Long> failedPolls = new HashMap<>();

  ProblemReporter(Member member, Duration alertAfter) {
    this.member = member;
    this.alertAfter = alertAfter;
  }

  /**
   * Call before {@link #start}. The supplier says what is wrong, if anything is. Anyone can read
   * that in ZooKeeper, so it must quote no library and no message.
   */
  void watch(String key, Supplier<Optional<String>> failure) {
    watch(key, alertAfter, failure);
  }

  /** The same, with its own delay before the report. */
  void watch(String key, Duration delay, Supplier<Optional<String>> failure) {
    conditions.put(key, new Condition(delay.dividedBy(INTERVAL), failure));
  }

  void start() {
    loop.start();
  }

  @Override
  public void close() {
    loop.close();
  }

  private void poll() {
    conditions.forEach(
        (key, condition) -> {
          Optional<String> summary = condition.failure().get();
          if (summary.isEmpty()) {
            if (failedPolls.remove(key) != null) {
              member.solved(key);
            }
          } else if (failedPolls.merge(key, 1L, Long::sum) == condition.pollsUntilAlert() + 1) {
            member.problem(key, summary.get());
          }
        });
  }
}
