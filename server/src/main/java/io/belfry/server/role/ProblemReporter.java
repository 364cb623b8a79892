package io.belfry.server.role;

import io.belfry.push.support.RetryLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** Reports a lasting failure as a problem of this process's member. Its loop owns the counts. */
public final class ProblemReporter implements AutoCloseable {
  private record Condition(long pollsUntilAlert, Supplier<Optional<String>> failure) {}

  private static final Duration INTERVAL = Duration.ofMillis(500);

  private final OwnMember member;
  private final Map<String, Condition> conditions = new ConcurrentHashMap<>();
  private final RetryLoop loop = new RetryLoop("problem-reporter", INTERVAL, this::poll);

  /** Polls are counted, not timed, so that a pause of this process does not count as an outage. */
  private final Map<String, Long> failedPolls = new HashMap<>();

  public ProblemReporter(OwnMember member) {
    this.member = member;
  }

  /**
   * The supplier says what is wrong, if anything is, and on-call hears once that has lasted for the
   * delay. Anyone can read it in ZooKeeper, so it must quote no library and no message.
   */
  public void watch(String key, Duration delay, Supplier<Optional<String>> failure) {
    conditions.put(key, new Condition(delay.dividedBy(INTERVAL), failure));
  }

  public void start() {
    loop.start();
  }

  @Override
  public void close() {
    loop.close();
  }

  private void poll() throws InterruptedException {
    conditions.forEach(
        (key, condition) -> {
          Optional<String> summary = condition.failure().get();
          if (summary.isEmpty()) {
            if (failedPolls.remove(key) != null) {
              member.ifJoined().ifPresent(joined -> joined.solved(key));
            }
          } else if (failedPolls.merge(key, 1L, Long::sum) == condition.pollsUntilAlert() + 1) {
            member.join().problem(key, summary.get());
          }
        });
    member.rejoinIfKnown();
  }
}
